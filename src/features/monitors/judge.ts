import type { Monitors } from "../../config/sections/monitors.ts";
import { DAY_MS, formatDuration, MINUTE_MS, parseDuration } from "../../query/duration.ts";
import type { Envelope } from "../../query/envelope.ts";
import type { Context } from "../../tools/define.ts";
import type { ScanResult } from "../scan/index.ts";
import { conditionTool, type Reading } from "./measure.ts";

export type AlertState = "ok" | "firing" | "no_data" | "failed";
export type Invoke = Context["invoke"];
/** The rules or series that have fired, each with the time when it first did. */
export type Fired = ReadonlyMap<string, number>;

export interface Judgement {
  readonly state: AlertState;
  /** Masked. */
  readonly summary: string;
  readonly causes: readonly string[];
  readonly error: Envelope["error"];
}

type Alert = Monitors["alert"];

const MOST_FINDINGS_NAMED = 4;
/** A level, or the absence of a series, that lasts this long is the new normal. */
const BASELINE_KEPT_MS = DAY_MS;

/** By default no moment between two evaluations goes unjudged. */
export const windowOf = ({ since, every }: Alert): string =>
  since ?? formatDuration(Math.max(15 * MINUTE_MS, parseDuration(every)));

export const subjectOf = ({ rules, metric, signal = "logs", query, condition }: Alert): string =>
  [rules ? `rules ${rules.join(", ")}` : (metric ?? signal), query && `(${query})`, condition]
    .filter(Boolean)
    .join(" ");

function readingOf({ summary, findings, skipped }: ScanResult): Reading {
  const lines = findings.slice(0, MOST_FINDINGS_NAMED).map(({ rule, what, sample }) => {
    const example = sample && `\n  ${sample.service ?? "e.g."}: ${sample.message.split("\n")[0]}`;
    return `${rule}: ${what}${example ?? ""}`;
  });
  const more = findings.length > lines.length ? [`and ${findings.length - lines.length} more`] : [];
  const causes = findings.map(({ rule }) => rule);
  return { causes, summary: [...lines, ...more].join("\n") || summary, skipped };
}

/** `ok` needs all of the data: whatever is missing, late or cut is `no_data`, and a refused query is `failed`. */
function verdictOn({ data, error, evidence: { status, notes } }: Envelope<Reading>): Judgement {
  if (!data) return { state: "failed", summary: error?.message ?? "", causes: [], error };
  const { causes, summary, skipped = [] } = data;
  const doubt = status === "complete" ? "" : `The data is ${status}. ${notes[0] ?? ""}`;
  if (causes.length > 0) return { state: "firing", summary: `${summary}\n${doubt}`.trim(), causes, error };
  if (!doubt) return { state: "ok", summary, causes, error };
  const said = notes.slice(0, 2).join(" ");
  const named = new Set(said.split(/[ ,.]+/));
  const reasons = new Set(
    status === "partial" ? skipped.flatMap((each) => (named.has(each.rule) ? each.reason : [])) : [],
  );
  return { state: "no_data", summary: reasons.size ? `${said} Why: ${[...reasons].join("; ")}.` : said, causes, error };
}

export async function judge(alert: Alert, invoke: Invoke, fired: Fired = new Map()): Promise<Judgement> {
  const { rules, query, instance } = alert;
  const scope = { since: windowOf(alert), ...(instance && { instance }) };
  const awaited = [...fired].flatMap(([name, at]) => (Date.now() - at < BASELINE_KEPT_MS ? name : []));
  if (!rules) return verdictOn((await invoke<Reading>(conditionTool(alert, awaited), scope)).envelope);
  async function scan(choice: object): Promise<Judgement> {
    const { envelope } = await invoke<ScanResult>("scan", { ...scope, query, ...choice });
    return verdictOn({ ...envelope, data: envelope.data && readingOf(envelope.data) });
  }
  const now = await scan({ rules });
  if (now.state !== "ok") return now;
  // A fault that lasts becomes its own baseline, so a rule that fired is also held to the baseline that it had then.
  for (const [rule, at] of fired) {
    const age = Math.max(0, Date.now() - at);
    const shift = `${Math.ceil((age + parseDuration(scope.since)) / 1000)}s`;
    const held = age < BASELINE_KEPT_MS && (await scan({ rules: [rule], baseline_shift: shift, baseline_periods: 1 }));
    // The rule may have been removed since.
    if (held && held.state !== "ok" && held.error?.component !== "validation") return held;
  }
  const isOld = [...fired.values()].some((at) => Date.now() - at >= BASELINE_KEPT_MS);
  const caveat = "It fired over a day ago, so a level that has lasted since then now counts as normal.";
  return isOld ? { ...now, summary: `${now.summary}\n${caveat}` } : now;
}
