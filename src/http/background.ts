import { once } from "node:events";
import { messageOf, openApp } from "../app.ts";
import { adoptPlan, CANNOT_START, recordRun, runDetached } from "../setup/background/inside.ts";
import type { Plan } from "../setup/background/record.ts";
import { JOBS, startJobs } from "./periodic.ts";
import { createRepositories } from "./repositories.ts";
import { startHttp } from "./server.ts";

async function serve({ port, path, config }: Plan): Promise<void> {
  const { env } = process;
  const options = { env, cwd: process.cwd(), file: config, paths: [], demo: false };
  const app = openApp(options);
  const { resolve, appFor, close } = createRepositories(options, app);
  const server = await startHttp({ app, env, resolve, host: "127.0.0.1", port, path });
  const stopJobs = startJobs(JOBS, (done) => appFor(undefined, server.log, done), server.log);
  try {
    const signalled = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
    await recordRun(env);
    await signalled;
  } finally {
    await Promise.all([stopJobs(), server.close()]);
    await Promise.all([close(), app.close()]);
  }
}

/** The background server's process, as a service manager or `inquest start` runs it. */
export async function runBackground(state: string, { detach }: { detach?: boolean }): Promise<void> {
  try {
    const plan = await adoptPlan(state);
    if (plan) await (detach ? runDetached(plan, process.env) : serve(plan));
  } catch (error) {
    console.error(`${CANNOT_START} ${messageOf(error)}`);
    process.exitCode = 2;
  }
}
