import type { Config } from "../../config/schema.ts";
import { parseDuration } from "../../query/duration.ts";
import type { State } from "../../state/index.ts";
import { allMonitors, type Monitor } from "./definitions.ts";
import { type AlertState, type Invoke, type Judgement, judge, windowOf } from "./judge.ts";
import { projectOf } from "./owner.ts";
import { type RunEvent, recordRun } from "./runs.ts";
import { DIAGNOSIS, runSteps, type StepResult } from "./steps.ts";

/** What is known of an alert. `state` is null until its first evaluation ends. */
export interface Standing {
  started_at: number;
  state: AlertState | null;
  summary: string | null;
  /** It fired, and has not been seen well since. */
  unresolved: number;
  changed_at: number | null;
  judged_at: number | null;
}

export interface Evaluation extends Pick<Judgement, "state" | "summary"> {
  readonly name: string;
  /** Present when this evaluation changed the state, and so queued a message. */
  readonly event?: RunEvent;
}

type Alert = Monitor<"alert">;

export const standingOf = (state: State | undefined, config: Config, name: string): Standing | undefined =>
  state?.get<Standing>("SELECT * FROM alert_states WHERE project = ? AND name = ?", projectOf(config), name);

/** Takes the alert's turn, if it is due, so that of several processes one evaluates it. */
export function takeTurn(state: State, config: Config, { name, definition }: Alert, isForced: boolean): boolean {
  const isDue = () =>
    isForced ||
    // A start in the future means that the clock was set back.
    Math.abs(Date.now() - (standingOf(state, config, name)?.started_at ?? 0)) >= parseDuration(definition.every);
  const sql = `INSERT INTO alert_states (project, name, started_at) VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET started_at = excluded.started_at`;
  return isDue() && state.transaction(() => isDue() && state.run(sql, projectOf(config), name, Date.now()) > 0);
}

/** Makes the alert due again, for an evaluation that a shutdown cut off. */
export function giveTurnBack(state: State, config: Config, { name }: Alert): void {
  state.run("UPDATE alert_states SET started_at = 0 WHERE project = ? AND name = ?", projectOf(config), name);
}

function eventOf(before: Standing | undefined, now: AlertState): RunEvent | undefined {
  if ((before?.state ?? "ok") === now) return undefined;
  if (now !== "ok") return now;
  return before?.unresolved ? "resolved" : "recovered";
}

async function followUp({ definition }: Alert, event: RunEvent | undefined, config: Config, invoke: Invoke) {
  const { workflow: name, instance } = definition;
  const workflows = name && event ? await allMonitors("workflow", config) : [];
  const workflow = workflows.find((each) => each.name === name)?.definition;
  const notify = [...definition.notify, ...(workflow?.notify ?? [])];
  if (event !== "firing") return { notify, steps: [] };
  const lost: StepResult[] =
    name && !workflow ? [{ tool: name, status: "failed", text: "There is no such workflow." }] : [];
  const steps = await runSteps(workflow?.steps ?? DIAGNOSIS, { since: windowOf(definition), instance }, invoke);
  return { notify, steps: [...lost, ...steps] };
}

/**
 * Judges an alert and, if its state changed, records a run and queues its messages. No lock is held meanwhile: the
 * change is settled in one transaction at the end, so a process that dies or is overtaken leaves no trace.
 */
export async function evaluate(alert: Alert, state: State, config: Config, invoke: Invoke): Promise<Evaluation> {
  const { name, owner, definition } = alert;
  const at = Date.now();
  const { state: now, summary } = await judge(definition, invoke);
  const expected = eventOf(standingOf(state, config, name), now);
  const { notify, steps } = await followUp(alert, expected, config, invoke);
  return state.transaction(() => {
    const before = standingOf(state, config, name);
    const event = eventOf(before, now);
    const judgedAt = before?.judged_at ?? 0;
    const isOvertaken = judgedAt > at && judgedAt <= Date.now();
    if (!before || isOvertaken || (event && event !== expected)) return { name, state: now, summary };
    const unresolved = now === "firing" || (now !== "ok" && before.unresolved) ? 1 : 0;
    const changedAt = before.state === now ? before.changed_at : at;
    const sql = `UPDATE alert_states SET state = ?, summary = ?, unresolved = ?, changed_at = ?, judged_at = ?
      WHERE project = ? AND name = ?`;
    state.run(sql, now, summary, unresolved, changedAt, at, projectOf(config), name);
    if (event) recordRun(state, config, { at, owner, name, event, summary, steps }, { ...definition, notify });
    return { name, state: now, summary, event };
  });
}
