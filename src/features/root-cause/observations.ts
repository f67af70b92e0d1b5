import type { Meaning } from "../../config/sections/diagnosis.ts";
import type { Window } from "../../query/plan.ts";
import type { Row, SpanRecord } from "../../query/records.ts";
import type { Levels } from "../../stats/level-shift.ts";
import type { Change } from "../changes/index.ts";

export interface MetricSeries {
  /** The host, for a metric without a service. */
  readonly service: string;
  readonly metric: string;
  readonly meaning: Meaning;
  /** It describes a machine that services run on. */
  readonly ofMachine: boolean;
  readonly values: Levels;
}

/** One service's exact totals in logs or in spans. */
export interface Activity {
  readonly service: string;
  readonly signal: "logs" | "spans";
  readonly records: readonly number[];
  readonly errors: readonly number[];
  /** The mean of the log field that holds a duration, where there is one. */
  readonly latency?: { readonly field: string; readonly values: Levels };
}

/** One pattern of a service's error or warning lines. */
export interface Complaint {
  readonly service: string;
  readonly isError: boolean;
  readonly counts: readonly number[];
  readonly template: string;
  readonly example: Row<"logs">;
}

/** A log line of a sampled request. */
export interface Line {
  readonly time: number;
  readonly service: string;
  readonly trace: string;
  readonly span?: string;
  readonly pattern: string;
  readonly isError: boolean;
}

/** All that a verdict is drawn from. Every series has one entry per slot. */
export interface Observations {
  /** Stretches of time, oldest first: the baseline's, then the window's. */
  readonly slots: readonly Window[];
  readonly metrics: readonly MetricSeries[];
  readonly activity: readonly Activity[];
  readonly complaints: readonly Complaint[];
  readonly spans: readonly SpanRecord[];
  readonly lines: readonly Line[];
  readonly changes: readonly Change[];
}
