import type { Signal } from "../../query/records.ts";

export type Confidence = "high" | "medium" | "low";

export type Fault =
  | "errors"
  | "latency"
  | "network"
  | "cpu"
  | "memory"
  | "disk"
  | "saturation"
  | "crash"
  | "broken_path"
  | "silence"
  | "unknown";

export interface Candidate {
  service: string;
  /** Its share of all the evidence, from 0 to 1. */
  score: number;
  /** Strongest first, each a clause with its before and after figures. */
  reasons: string[];
}

export interface Moment {
  time: string;
  service: string;
  kind: "change" | "onset";
  what: string;
}

/** The measure that shows a candidate's trouble best, over the baseline and the window. */
export interface Trend {
  service: string;
  measure: string;
  start: string;
  step_seconds: number;
  /** Null where a step has no data. */
  values: (number | null)[];
}

/** What root_cause returns. Times are formatted in the configured zone. */
export interface Verdict {
  /** Null when the data cannot tell. */
  incident: boolean | null;
  verdict: string;
  /** In the first candidate when there is an incident; otherwise in there being none. */
  confidence: Confidence;
  /** Both are null unless there is an incident. */
  fault: Fault | null;
  onset: string | null;
  /** The id of the runbook for this kind of fault, if there is one. */
  runbook?: string;
  /** Best first, whatever `incident` is. */
  candidates: Candidate[];
  /** Oldest first. */
  timeline: Moment[];
  first_error: { time: string; service: string; message: string; ref: string } | null;
  trends: Trend[];
  signals: { used: Signal[]; lacking: Signal[] };
  baseline: { from: string; to: string };
  next: { tool: string; args: Record<string, string | number | boolean>; why: string }[];
}
