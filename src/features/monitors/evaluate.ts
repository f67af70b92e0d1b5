import type { Config } from "../../config/schema.ts";
import type { State } from "../../state/index.ts";
import { workflowOf } from "./definitions.ts";
import { type AlertState, type Invoke, type Judgement, judge, windowOf } from "./judge.ts";
import { type RunEvent, recordRun } from "./runs.ts";
import { firedOf, type Standing, standingOf, updateStanding, type Watched } from "./standing.ts";
import { diagnose, runSteps, type StepResult } from "./steps.ts";

export interface Evaluation extends Pick<Judgement, "state" | "summary"> {
  readonly name: string;
  /** Present when this evaluation changed the state, and so queued a message. */
  readonly event?: RunEvent;
}

function eventOf(before: Standing | undefined, now: AlertState): RunEvent | undefined {
  if ((before?.state ?? "ok") === now) return undefined;
  if (now !== "ok") return now;
  return firedOf(before).size > 0 ? "resolved" : "recovered";
}

async function followUp(alert: Watched, event: RunEvent | undefined, config: Config, invoke: Invoke) {
  const { definition } = alert;
  const { workflow: name, instance } = definition;
  const workflow = await workflowOf(alert, config);
  const notify = [...definition.notify, ...(workflow?.notify ?? [])];
  if (event !== "firing") return { notify, steps: [] };
  const lost: StepResult[] =
    name && !workflow ? [{ tool: name, status: "failed", text: "There is no such workflow." }] : [];
  const scope = { since: windowOf(definition), instance };
  const steps = await (workflow ? runSteps(workflow.steps, scope, invoke) : diagnose(scope, invoke));
  return { notify, steps: [...lost, ...steps] };
}

/**
 * Judges an alert and, if its state changed, records a run and queues its messages. No lock is held meanwhile: the
 * change is settled in one transaction at the end, so a process that dies or is overtaken leaves no trace.
 */
export async function evaluate(alert: Watched, state: State, config: Config, invoke: Invoke): Promise<Evaluation> {
  const { name, owner, data } = alert;
  const at = Date.now();
  const known = standingOf(state, config, alert);
  const { state: now, summary, causes } = await judge(alert.definition, invoke, firedOf(known));
  const expected = eventOf(standingOf(state, config, alert), now);
  const { notify, steps } = await followUp(alert, expected, config, invoke);
  const definition = { ...alert.definition, notify };
  return state.transaction(() => {
    const before = standingOf(state, config, alert);
    const event = eventOf(before, now);
    const judgedAt = before?.judged_at ?? 0;
    const isOvertaken = judgedAt > at && judgedAt <= Date.now();
    const missedFiring = now === "ok" && before?.fired !== known?.fired;
    if (!before || isOvertaken || missedFiring || (event && event !== expected)) return { name, state: now, summary };
    const fired = now === "ok" ? [] : new Map([...causes.map((cause) => [cause, at] as const), ...firedOf(before)]);
    updateStanding(state, config, alert, {
      alert: JSON.stringify({ owner, definition }),
      lost_at: null,
      state: now,
      summary,
      fired: JSON.stringify([...fired]),
      changed_at: before.state === now ? before.changed_at : at,
      judged_at: at,
    });
    if (event) recordRun(state, config, { at, owner, name, event, summary, steps }, { ...definition, data });
    return { name, state: now, summary, event };
  });
}
