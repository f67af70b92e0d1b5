import { count, firstSeen, type Group, type Table, type Window } from "../../query/plan.ts";
import { and, or, type Predicate } from "../../query/predicate.ts";
import type { Row, Signal } from "../../query/records.ts";
import { hullOf, within } from "../../query/window.ts";
import { obtain } from "../../stats/collections.ts";
import type { Reader } from "../../tools/define.ts";

type Ask = Parameters<Reader<Signal>["aggregate"]>[0][number];

const MOST_GROUPS = 2000;

/** Gathers the aggregations of all rules over one signal, each distinct one once, to send them as one request. */
export function createBatch<S extends Signal>(reader: Reader<S>) {
  const asks = new Map<string, { ask: Ask; at: number }>();
  let tables: readonly Table<S>[] = [];
  return {
    reader,
    /** The table can be read after `send`. It is empty where the instance lacks the signal. */
    add(ask: Ask): () => Table<S> {
      const { at } = obtain(asks, JSON.stringify(ask), () => ({ ask, at: asks.size }));
      return () => tables[at] ?? { groups: [], cut: false };
    },
    async send(): Promise<void> {
      if (reader.available) tables = await reader.aggregate([...asks.values()].map(({ ask }) => ask));
    },
  };
}

export type Batch<S extends Signal = Signal> = ReturnType<typeof createBatch<S>>;

/** The records that share a value or a pattern. */
export interface Counted<S extends Signal = Signal> {
  readonly key: string | null;
  readonly example?: Row<S>;
  count(window: Window): number;
}

export interface Tally<S extends Signal = Signal> {
  readonly groups: readonly Counted<S>[];
  readonly cut: boolean;
  count(window: Window): number;
}

/** A measure's name for a window. */
export const keyOf = ({ from, to }: Window): string => `${from}_${to}`.replace(/\W/g, "_");

export const distinct = (windows: readonly Window[]): Window[] =>
  [...new Map(windows.map((window) => [keyOf(window), window])).values()].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  );

export const acrossWindows = (where: Predicate, windows: readonly Window[]) => ({
  window: hullOf(windows),
  where: and(or(...distinct(windows).map(within)), where),
});

/** Counts in all the windows with one pass over the text, and gives the top groups and their examples with it. */
export function tally<S extends Signal>(batch: Batch<S>, where: Predicate, windows: readonly Window[], by = "service") {
  const counts = distinct(windows).map((window) => [`n${keyOf(window)}`, count(within(window))]);
  const ask = { ...acrossWindows(where, windows), measures: { all: count(), ...Object.fromEntries(counts) } };
  const isFew = by === "service";
  const grouped = batch.add({ ...ask, groupBy: [by], limit: isFew ? undefined : MOST_GROUPS, example: "last" });
  const whole = isFew ? grouped : batch.add(ask);
  const countIn = ({ values }: Group<S>, window: Window) => values[`n${keyOf(window)}`] ?? 0;
  return (): Tally<S> => ({
    groups: grouped().groups.map((group) => ({
      key: group.keys[0] ?? null,
      example: group.example,
      count: (window) => countIn(group, window),
    })),
    cut: grouped().cut,
    count: (window) => whole().groups.reduce((sum, group) => sum + countIn(group, window), 0),
  });
}

/** The time of the oldest record in the windows: a baseline that starts earlier is shorter than it looks. */
export function startOfData(batch: Batch, where: Predicate, windows: readonly Window[]): () => number {
  const table = batch.add({ ...acrossWindows(where, windows), measures: { first: firstSeen() } });
  return () => table().groups[0]?.values.first ?? Number.NEGATIVE_INFINITY;
}
