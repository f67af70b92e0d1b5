import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../app.ts";
import type { Log } from "./log.ts";

interface Job {
  readonly name: string;
  /** The pause between the end of one round and the start of the next. */
  readonly seconds: number;
  run(): void | Promise<void>;
}

/** Runs each job now and then again and again, whether or not a round fails. Returns the function that stops them. */
export function startJobs(jobs: readonly Job[], log: Pick<Log, "write">): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  async function repeat({ name, seconds, run }: Job): Promise<void> {
    while (!signal.aborted) {
      try {
        await run();
      } catch (error) {
        log.write("error", "job_failed", { job: name, message: messageOf(error) });
      }
      await sleep(seconds * 1000, undefined, { signal }).catch(() => {});
    }
  }
  const running = jobs.map(repeat);
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}
