import { count } from "../../../query/plan.ts";
import type { Predicate } from "../../../query/predicate.ts";
import { UNNAMED } from "../../../query/records.ts";
import type { Grid } from "../grid.ts";
import type { Activity } from "../observations.ts";
import { countsOf, levelsOf, overGrid, type Plan, seriesOf } from "./series.ts";

interface Counting {
  readonly where: Predicate;
  readonly isError: Predicate;
  readonly latencyField?: string;
}

export function planActivity<S extends Activity["signal"]>(
  signal: S,
  grid: Grid,
  { where, isError, latencyField: field }: Counting,
): Plan<S, Activity[]> {
  const latency = field === undefined ? undefined : { latency: { kind: "avg", field } as const };
  const measures = { records: count(), errors: count(isError), ...latency };
  return {
    asks: overGrid(grid, { where, groupBy: ["service"], measures }),
    digest: (tables) =>
      seriesOf(grid, tables).map((series) => ({
        service: series.keys[0] ?? UNNAMED,
        signal,
        records: countsOf(series, "records"),
        errors: countsOf(series, "errors"),
        latency: field === undefined ? undefined : { field, values: levelsOf(series, "latency") },
      })),
  };
}
