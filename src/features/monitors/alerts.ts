import { alertSchema, type Monitors } from "../../config/sections/monitors.ts";
import { MINUTE_MS, parseDuration } from "../../query/duration.ts";
import { invalid } from "../../query/errors.ts";
import { storedState } from "../../state/index.ts";
import type { Context } from "../../tools/define.ts";
import { confirmConnections } from "./connections.ts";
import { findMonitor, listMonitors, type Monitor, saveMonitor } from "./definitions.ts";
import { standingOf } from "./evaluate.ts";
import { judge, windowOf } from "./judge.ts";
import { listRuns } from "./runs.ts";
import { alertWarnings } from "./watch.ts";

export interface Saving {
  readonly name: string;
  readonly overwrite: boolean;
}

const UNWATCHED = 'Alerts are evaluated only while "inquest watch" or the background server runs.';
const RECENT_RUNS = 5;

/** The last verdict, unless it is too old to say anything of now. */
async function statusOf({ name, definition }: Monitor<"alert">, { config, clock, evidence }: Context) {
  const { state, summary, changed_at, judged_at } = standingOf(await storedState(config), config, name) ?? {};
  if (!state || !judged_at) {
    evidence.doubt("no_data", `An alert has never been evaluated. ${UNWATCHED}`);
    return { state: "not_evaluated" };
  }
  const isOverdue = clock.now - judged_at > 2 * parseDuration(definition.every) + MINUTE_MS;
  if (isOverdue) evidence.doubt("stale", `An alert is overdue. ${UNWATCHED}`);
  else if (state === "no_data" || state === "failed") evidence.doubt("partial", "An alert cannot be judged.");
  return {
    state: isOverdue ? "overdue" : state,
    changed: clock.format(changed_at ?? judged_at),
    evaluated: clock.format(judged_at),
    summary: isOverdue ? `Was ${state}: ${summary}` : (summary ?? undefined),
  };
}

const watched = ({ rules, metric, signal = "logs", query, condition }: Monitors["alert"]) =>
  [rules ? `rules ${rules.join(", ")}` : (metric ?? signal), query && `(${query})`, condition]
    .filter(Boolean)
    .join(" ");

export async function listAlerts(context: Context) {
  const alerts = await listMonitors("alert", context);
  if (alerts.length === 0) context.evidence.doubt("no_data", "No alert is set up, so nothing is being watched.");
  const rows = alerts.map(async (alert) => {
    const { name, from, definition } = alert;
    const { summary, ...status } = await statusOf(alert, context);
    const { every, instance, notify } = definition;
    const schedule = { watches: watched(definition), every, instance, notify: notify.join(", "), from };
    return { name, ...status, summary: summary?.split("\n")[0], ...schedule };
  });
  return { alerts: await Promise.all(rows) };
}

/** Each alert that would stay silent now, with the reason; undefined where the caller has none. */
export async function alertProblems(context: Context): Promise<string[] | undefined> {
  if ((await listMonitors("alert", context)).length === 0) return undefined;
  const { alerts } = await listAlerts(context);
  const unjudged = alerts.filter(({ state }) => state !== "ok" && state !== "firing");
  // The warnings are of every caller's alerts.
  const unheard = context.caller.instances ? [] : await alertWarnings(context.config);
  return [...unjudged.map(({ name, state }) => `The alert "${name}" is in the state ${state}.`), ...unheard];
}

export async function getAlert(name: string, context: Context) {
  const alert = await findMonitor("alert", name, context);
  const { runs } = await listRuns({ name, limit: RECENT_RUNS }, context);
  const definition = { ...alert.definition, since: windowOf(alert.definition) };
  return { name, ...(await statusOf(alert, context)), from: alert.from, definition, runs };
}

export async function saveAlert({ name, overwrite, ...keys }: Saving & Monitors["alert"], context: Context) {
  const { data: definition, error } = alertSchema.safeParse({ ...keys, instance: context.instance });
  if (error) throw invalid("invalid_argument", `This alert cannot be saved: ${error.issues[0]?.message}.`);
  confirmConnections(definition.notify, context);
  if (definition.workflow) await findMonitor("workflow", definition.workflow, context);
  const trial = await judge(definition, context.invoke);
  if (trial.error && !trial.error.retryable) throw invalid(trial.error.code, `Not saved. ${trial.error.message}`);
  const saved = await saveMonitor("alert", { name, overwrite, definition }, context);
  context.evidence.note(UNWATCHED);
  return { ...saved, now: { state: trial.state, summary: trial.summary } };
}
