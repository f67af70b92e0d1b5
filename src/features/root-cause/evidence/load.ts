import { mean, sum } from "simple-statistics";
import { type Levels, present, type Shift } from "../../../stats/level-shift.ts";
import type { Scene } from "../finding.ts";
import { lengthOf } from "../grid.ts";

type Stretch = Pick<Shift, "start" | "end">;

/** How much work one service had, by a traffic metric or else by how many spans or lines it wrote. */
export interface Load {
  readonly service: string;
  readonly measure: string;
  readonly values: Levels;
  /** The values are records that Inquest counted, so that a slot without any is a true zero. */
  readonly counted: boolean;
  /** Its mean in the baseline. */
  readonly usual: number;
  /** About how many requests a stretch of slots held, or would have held at another level. */
  requests(stretch: Stretch, level?: number): number;
  /** How many times its baseline traffic it had during the stretch, and at least 1. */
  growth(stretch: Stretch): number;
}

const averageOf = (values: Levels) => (present(values).length > 0 ? mean(present(values)) : 0);

function loadOf(series: Omit<Load, "usual" | "requests" | "growth">, { slots, split }: Scene): Load {
  const { values, counted } = series;
  const samples = present(values);
  const spacingMs = sum(slots.map(lengthOf)) / Math.max(1, samples.length);
  // A metric in whole numbers is taken for a count per sample, and any other for a rate per second.
  const perSample = counted ? spacingMs / 60_000 : samples.every(Number.isInteger) ? 1 : spacingMs / 1000;
  const before = averageOf(values.slice(0, split));
  return {
    ...series,
    usual: before,
    requests: ({ start, end }, level) =>
      perSample * sum(present(values.slice(start, end)).map((value) => level ?? value)),
    growth: ({ start, end }) => (before > 0 ? Math.max(1, averageOf(values.slice(start, end)) / before) : 1),
  };
}

/** Every measure of traffic, metrics first. */
export function allLoads(scene: Scene): Load[] {
  const minutes = scene.slots.map((slot) => lengthOf(slot) / 60_000);
  const reported = scene.metrics
    .filter(({ meaning, ofMachine }) => meaning === "traffic" && !ofMachine)
    .map(({ service, metric, values }) => ({ service, measure: metric, values, counted: false }));
  const counted = scene.activity.map(({ service, signal, records, errors }) => ({
    service,
    measure: `${signal === "logs" ? "non-error log lines" : "spans"} a minute`,
    // Error lines come on top of the usual ones, and must not pass for traffic.
    values: records.map((all, slot) => (all - (signal === "logs" ? (errors[slot] ?? 0) : 0)) / (minutes[slot] ?? 1)),
    counted: true,
  }));
  return [...reported, ...counted].map((series) => loadOf(series, scene));
}
