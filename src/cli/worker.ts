import type { Command } from "commander";
import { type DataOptions, usingApp, withDataOptions } from "./options.ts";

export interface WorkerOptions extends DataOptions {
  readonly autoQueue?: boolean;
  readonly checkDrift?: boolean;
  readonly maxJobs: string;
  readonly jitter: boolean;
}

export function addWorker(program: Command): void {
  withDataOptions(program.command("worker"))
    .description("look for new sources and work off discovery jobs, once; exit 1 when a job needs a person")
    .option("--instance <name>", "a configured environment, such as prod or payment/prod")
    .option("--auto-queue", "queue jobs for new sources")
    .option("--check-drift", "also find services whose fields have changed")
    .option("--max-jobs <n>", "how many jobs to take, 1 to 5", "3")
    .option("--no-jitter", "start at once, without the random wait")
    .action(async (options: WorkerOptions) => {
      const { workerPass } = await import("./worker-pass.ts");
      await usingApp(options, [], (app) => workerPass(app, options));
    });
}
