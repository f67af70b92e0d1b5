import type { Aggregation, Group, Table } from "../../../query/plan.ts";
import type { Signal } from "../../../query/records.ts";
import { obtain } from "../../../stats/collections.ts";
import type { Reader } from "../../../tools/define.ts";
import { type Grid, slotAt } from "../grid.ts";

/** The groups that share their keys, by slot. */
interface Series<S extends Signal> {
  readonly keys: Group["keys"];
  readonly cells: (Group<S> | undefined)[];
}

/** One bucketed aggregation per period of the grid. */
export const overGrid = (grid: Grid, ask: Omit<Aggregation, "signal" | "window">) =>
  grid.periods.map((window) => ({ ...ask, window, bucketMs: grid.bucketMs }));

export function seriesOf<S extends Signal>({ slots }: Grid, tables: readonly Table<S>[]): Series<S>[] {
  const series = new Map<string, Series<S>>();
  for (const group of tables.flatMap(({ groups }) => groups)) {
    const slot = slotAt(slots, group.bucket ?? Number.NaN);
    const make = () => ({ keys: group.keys, cells: slots.map(() => undefined) });
    if (slot !== undefined) obtain(series, JSON.stringify(group.keys), make).cells[slot] = group;
  }
  return [...series.values()];
}

export const levelsOf = <S extends Signal>({ cells }: Series<S>, measure: string) =>
  cells.map((cell) => cell?.values[measure] ?? null);

export const countsOf = <S extends Signal>({ cells }: Series<S>, measure: string) =>
  cells.map((cell) => cell?.values[measure] ?? 0);

/** Aggregations for a shared batch, and what to make of their tables. */
export interface Plan<S extends Signal, Result> {
  readonly asks: Parameters<Reader<S>["aggregate"]>[0];
  digest(tables: readonly Table<S>[]): Result;
}

/** Sends the plans as one request, and returns a function that gives any of them its tables. */
export async function sendTogether<S extends Signal>(reader: Reader<S>, plans: readonly Plan<S, unknown>[]) {
  const tables = [...(await reader.aggregate(plans.flatMap((plan) => plan.asks)))];
  const shares = new Map(plans.map((plan) => [plan, tables.splice(0, plan.asks.length)]));
  return <Result>(plan: Plan<S, Result>): Result => plan.digest(shares.get(plan) ?? []);
}
