import { setTimeout as sleep } from "node:timers/promises";
import { type App, messageOf } from "../app.ts";
import { rotateLog } from "../setup/background/inside.ts";
import type { Log } from "./log.ts";

interface Round {
  /** The app on the server's own config as it is now. It stays open until the round ends. */
  app(): App;
  /** Fires when the server stops, which waits for the round. */
  readonly abort: AbortSignal;
}

export interface Job {
  readonly name: string;
  /** The pause between the end of one round and the start of the next. */
  readonly seconds: number;
  run(round: Round): void | Promise<void>;
}

/** All the periodic work of the background server. */
export const JOBS: readonly Job[] = [{ name: "rotate_log", seconds: 600, run: () => rotateLog(process.env) }];

/** Runs each job now and then again and again, whether or not a round fails. Returns the function that stops them. */
export function startJobs(jobs: readonly Job[], appUntil: (done: Promise<void>) => App, log: Pick<Log, "write">) {
  const stopping = new AbortController();
  const abort = stopping.signal;
  async function repeat({ name, seconds, run }: Job): Promise<void> {
    while (!abort.aborted) {
      const round: Promise<void> = Promise.resolve()
        .then(() => run({ app: () => appUntil(round), abort }))
        .catch((error) => log.write("error", "job_failed", { job: name, message: messageOf(error) }));
      await round;
      await sleep(seconds * 1000, undefined, { signal: abort }).catch(() => {});
    }
  }
  const running = jobs.map(repeat);
  return async (): Promise<void> => {
    stopping.abort();
    await Promise.all(running);
  };
}
