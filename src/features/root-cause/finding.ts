import type { Levels, Shift } from "../../stats/level-shift.ts";
import type { Visit } from "../traces/index.ts";
import type { Observations } from "./observations.ts";
import type { Path } from "./paths.ts";
import type { Fault } from "./verdict.ts";

/** What every kind of evidence is given. */
export interface Scene extends Observations {
  /** The index of the window's first slot. */
  readonly split: number;
  readonly visits: readonly Visit[];
  readonly paths: readonly Path[];
}

/** One way in which one service left its baseline. */
export interface Finding {
  readonly service: string;
  readonly fault: Fault;
  /** On one scale for all evidence: about the natural log of how many times normal it is, less where that is unsure. */
  readonly strength: number;
  /** The neighbours whose trouble would cause this too, so that it says little while one of them is in trouble. */
  readonly echoes?: "callees" | "callers";
  readonly shift: Shift;
  readonly reason: string;
  /** The series behind it, by slot. */
  readonly measure: string;
  readonly values: Levels;
  /** A log message of the kind that it is about. */
  readonly message?: string;
}

/** A burst this long counts half: a few bad seconds are a hiccup, which every system has. */
const HICCUP_MS = 20_000;

/** Discounts a shift in counted events or timed requests by how brief it was. */
export function sustained<Found extends Shift>(shift: Found | undefined, { slots }: Scene): Found | undefined {
  if (!shift) return undefined;
  const length = (slots[shift.end - 1]?.to ?? 0) - (slots[shift.start]?.from ?? 0);
  return { ...shift, strength: (shift.strength * length) / (length + HICCUP_MS) };
}

const UNITS = [
  [1e9, "G"],
  [1e6, "M"],
] as const;

/** Three significant digits at most. */
function figure(value: number): string {
  const [size, suffix] = UNITS.find(([least]) => Math.abs(value) >= least) ?? [1, ""];
  return `${Number((value / size).toPrecision(Math.abs(value) < 10 ? 2 : 3))}${suffix}`;
}

export const percent = (share: number): string =>
  `${share >= 0.1 && share <= 0.99 ? Math.round(100 * share) : figure(100 * share)}%`;
export const millis = (ms: number): string => (ms >= 1000 ? `${figure(ms / 1000)} s` : `${figure(ms)} ms`);

export const moved = ({ before, after }: Pick<Shift, "before" | "after">, show = figure): string =>
  `${after > before ? "rose" : "fell"} from ${show(before)} to ${show(after)}`;

const PACES = [
  [1, "a minute"],
  [60, "an hour"],
  [1440, "a day"],
] as const;

/** A move in a rate a minute, told over the shortest time in which the higher rate comes to one. */
export function rateMoved({ before, after }: Pick<Shift, "before" | "after">): string {
  const [minutes, pace] = PACES.find(([length]) => Math.max(before, after) * length >= 1) ?? PACES[2];
  return `${moved({ before: before * minutes, after: after * minutes })} ${pace}`;
}

export const quoted = (text: string): string => `"${text.length > 100 ? `${text.slice(0, 99)}…` : text}"`;
