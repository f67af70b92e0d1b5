import type { Sink } from "./sink.ts";
import type { State } from "./state.ts";
import type { Times } from "./times.ts";

/** The last point of a cumulative histogram, and the mean of what it added. */
export interface Totals {
  readonly timestamp: number;
  readonly start: unknown;
  readonly count: number;
  readonly sum: number;
  readonly mean?: number;
}

/** What every reader of one file shares. */
export interface Reading {
  readonly path: string;
  readonly state: State;
  readonly times: Times;
  readonly sink: Sink;
  /** By series, where points are read as they arrive. */
  readonly totals?: { get(series: string): Totals | undefined; set(series: string, totals: Totals): unknown };
}
