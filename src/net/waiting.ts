import type { Config } from "../config/schema.ts";

const LONGEST_PAUSE_MS = 5000;

/** Calls `beat` until `work` ends. A request with a time limit of its own thus outlives the call's deadline. */
export async function whileWaiting<T>(work: Promise<T>, { limits }: Config, beat: () => void): Promise<T> {
  const timer = setInterval(beat, Math.min(LONGEST_PAUSE_MS, (limits.deadline_seconds * 1000) / 4));
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}
