import { once } from "node:events";

/** Resolves to the name of the first SIGINT or SIGTERM. A second one ends the process at once. */
export function stopSignal(): Promise<string> {
  const told = new AbortController();
  const heard = ["SIGINT", "SIGTERM"].map((name) => once(process, name, { signal: told.signal }).then(() => name));
  return Promise.any(heard).finally(() => told.abort());
}
