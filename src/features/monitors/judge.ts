import type { Monitors } from "../../config/sections/monitors.ts";
import { formatDuration, MINUTE_MS, parseDuration } from "../../query/duration.ts";
import type { Envelope } from "../../query/envelope.ts";
import type { Context } from "../../tools/define.ts";
import type { ScanResult } from "../scan/index.ts";
import { conditionTool, type Reading } from "./measure.ts";

export type AlertState = "ok" | "firing" | "no_data" | "failed";
export type Invoke = Context["invoke"];

export interface Judgement {
  readonly state: AlertState;
  /** Masked. */
  readonly summary: string;
  readonly error: Envelope["error"];
}

type Alert = Monitors["alert"];

const MOST_FINDINGS_NAMED = 4;

/** By default no moment between two evaluations goes unjudged. */
export const windowOf = ({ since, every }: Alert): string =>
  since ?? formatDuration(Math.max(15 * MINUTE_MS, parseDuration(every)));

function readingOf({ summary, findings }: ScanResult): Reading {
  const lines = findings.slice(0, MOST_FINDINGS_NAMED).map(({ rule, what, sample }) => {
    const example = sample && `\n  ${sample.service ?? "e.g."}: ${sample.message.split("\n")[0]}`;
    return `${rule}: ${what}${example ?? ""}`;
  });
  const more = findings.length > lines.length ? [`and ${findings.length - lines.length} more`] : [];
  return { fires: findings.length > 0, summary: [...lines, ...more].join("\n") || summary };
}

async function look(alert: Alert, invoke: Invoke): Promise<Envelope<Reading>> {
  const { rules, query, instance } = alert;
  const scope = { since: windowOf(alert), ...(instance && { instance }) };
  if (!rules) return (await invoke<Reading>(conditionTool(alert), scope)).envelope;
  const { envelope } = await invoke<ScanResult>("scan", { ...scope, rules, query });
  return { ...envelope, data: envelope.data && readingOf(envelope.data) };
}

/** `ok` needs all of the data: whatever is missing, late or cut is `no_data`, and a refused query is `failed`. */
export async function judge(alert: Alert, invoke: Invoke): Promise<Judgement> {
  const { data, error, evidence } = await look(alert, invoke);
  if (!data) return { state: "failed", summary: error?.message ?? "", error };
  const doubt = evidence.status === "complete" ? "" : `The data is ${evidence.status}. ${evidence.notes[0] ?? ""}`;
  if (data.fires) return { state: "firing", summary: `${data.summary}\n${doubt}`.trim(), error };
  if (doubt) return { state: "no_data", summary: evidence.notes.slice(0, 2).join(" "), error };
  return { state: "ok", summary: data.summary, error };
}
