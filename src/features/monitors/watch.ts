import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Config } from "../../config/schema.ts";
import type { Mask } from "../../output/mask/index.ts";
import type { Result } from "../../output/present.ts";
import { messageOf } from "../../query/errors.ts";
import { stateOf } from "../../state/index.ts";
import type { Caller, Tool } from "../../tools/define.ts";
import { connectionsOf } from "../notify/index.ts";
import { allMonitors, type Monitor } from "./definitions.ts";
import { type Evaluation, evaluate, giveTurnBack, takeTurn } from "./evaluate.ts";
import type { Invoke } from "./judge.ts";
import { type Attempt, deliver } from "./outbox.ts";

/** What the watcher needs of the app. */
export interface Host {
  readonly config: Config;
  readonly mask: Mask;
  as(caller: Caller): {
    call(tool: string | Tool, args: object, options?: object): Promise<Result>;
    close(): Promise<void>;
  };
}

export interface Report {
  evaluated(evaluation: Evaluation): void;
  attempted(attempt: Attempt): void;
  failed(message: string): void;
}

const TICK_MS = 1000;
const ALERTS_AT_ONCE = 4;

async function evaluateAs(alert: Monitor<"alert">, host: Host, abort: AbortSignal): Promise<Evaluation> {
  const view = host.as(alert.owner);
  const invoke = async (tool: string | Tool, args: object, options?: object) => {
    const result = await view.call(tool, args, { ...options, abort, forwards: 1 });
    // A shutdown is not the alert's failure.
    abort.throwIfAborted();
    return result;
  };
  try {
    return await evaluate(alert, await stateOf(host.config), host.config, invoke as Invoke);
  } catch (error) {
    if (abort.aborted) giveTurnBack(await stateOf(host.config), host.config, alert);
    throw error;
  } finally {
    await view.close();
  }
}

/** What would keep an alert from being heard. */
export async function alertWarnings(config: Config): Promise<string[]> {
  const [connections, workflows] = [connectionsOf(config), await allMonitors("workflow", config)];
  return (await allMonitors("alert", config)).flatMap(({ name, definition: { notify, workflow } }) => {
    const followed = workflows.find((each) => each.name === workflow)?.definition;
    const told = [...notify, ...(followed?.notify ?? [])];
    return [
      ...(workflow && !followed ? [`runs the workflow "${workflow}", which does not exist`] : []),
      ...(told.length === 0 ? ["notifies nobody"] : []),
      ...told.filter((each) => !connections.has(each)).map((each) => `notifies "${each}", which is no connection`),
    ].map((fault) => `The alert "${name}" ${fault}.`);
  });
}

export const countAlerts = async (config: Config): Promise<number> => (await allMonitors("alert", config)).length;

/** Evaluates every alert now and sends whatever waits. */
export async function watchOnce(host: Host, report: Report, abort: AbortSignal): Promise<void> {
  const alerts = await allMonitors("alert", host.config);
  await pLimit(ALERTS_AT_ONCE).map(alerts, async (alert) => {
    takeTurn(await stateOf(host.config), host.config, alert, true);
    report.evaluated(await evaluateAs(alert, host, abort));
  });
  for (const attempt of await deliver({ ...host, call: { abort } }, { isEager: true })) report.attempted(attempt);
}

/** Evaluates each alert on its schedule until `abort`. A slow alert or a dead connection holds up no other. */
export async function watch(host: Host, report: Report, abort: AbortSignal): Promise<void> {
  const inTurn = pLimit(ALERTS_AT_ONCE);
  const running = new Map<string | symbol, Promise<void>>();
  let lastFailure = "";
  function failed(error: unknown): void {
    const message = host.mask.text(messageOf(error));
    if (!abort.aborted && message !== lastFailure) report.failed(message);
    lastFailure = message;
  }
  function start(key: string | symbol, work: () => Promise<void>): void {
    if (running.has(key)) return;
    const finished = work().catch(failed);
    running.set(
      key,
      finished.finally(() => running.delete(key)),
    );
  }
  async function takeUp(alert: Monitor<"alert">): Promise<void> {
    if (abort.aborted || !takeTurn(await stateOf(host.config), host.config, alert, false)) return;
    report.evaluated(await evaluateAs(alert, host, abort));
  }
  async function send(): Promise<void> {
    for (const attempt of await deliver({ ...host, call: { abort } })) report.attempted(attempt);
  }
  while (!abort.aborted) {
    const alerts = await allMonitors("alert", host.config).catch(failed);
    for (const alert of alerts ?? []) start(alert.name, () => inTurn(takeUp, alert));
    start(Symbol(), send);
    await sleep(TICK_MS, undefined, { signal: abort }).catch(() => {});
  }
  await Promise.all(running.values());
}
