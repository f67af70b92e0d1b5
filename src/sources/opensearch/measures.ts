import type { Measure } from "../../query/plan.ts";
import { type Compiler, valuesOf } from "./compiler.ts";
import { type Bucket, bucketsOf, child, type Dsl } from "./replies.ts";
import { byColumn, byTime } from "./rows.ts";

/** How a measure is asked of a bucket, and read from it. */
interface Metric {
  /** Sub-aggregations of the bucket, by name. */
  readonly aggs: Dsl;
  /** The path by which a `terms` aggregation can be ordered, if there is one. */
  readonly path?: string;
  /** How many of the engine's buckets it takes. */
  readonly buckets?: number;
  read(bucket: Bucket): number | null;
}

/** Up to these counts `cardinality` is close to exact. Its memory is per group, so groups get less of it. */
const PRECISE_ALONE = 40_000;
const PRECISE_IN_GROUPS = 3000;

const constant = (value: number | null): Metric => ({ aggs: {}, read: () => value });

function distinct(field: string, name: string, isGrouped: boolean, compiler: Compiler): Metric {
  const column = compiler.catalog.layout.column(field);
  if (!column) return constant(0);
  if (column.values) {
    const filters = column.values.map((value) => compiler.filter({ kind: "equals", field, values: [value] }));
    const read = (bucket: Bucket) => bucketsOf(child(bucket, name)).filter(({ doc_count }) => doc_count).length;
    return { aggs: { [name]: { filters: { filters } } }, buckets: filters.length, read };
  }
  const precision_threshold = isGrouped ? PRECISE_IN_GROUPS : PRECISE_ALONE;
  return {
    aggs: { [name]: { cardinality: { ...valuesOf(column), precision_threshold } } },
    path: name,
    read(bucket) {
      const value = Number(child(bucket, name).value);
      if (value > precision_threshold) compiler.notes.add(`Counts of distinct ${field} are the cluster's estimates.`);
      return value;
    },
  };
}

function narrowed(filter: Dsl, name: string, inner: Metric, overNothing: number | null): Metric {
  return {
    aggs: { [name]: { filter, aggs: inner.aggs } },
    buckets: inner.buckets,
    path: inner.path && (inner.path === "_count" ? name : `${name}>${inner.path}`),
    read: (bucket) => (child(bucket, name).doc_count ? inner.read(child(bucket, name)) : overNothing),
  };
}

function numeric(measure: Extract<Measure, { field: string }>, name: string, compiler: Compiler): Metric {
  const column = compiler.catalog.layout.column(measure.field);
  if (!column) return constant(null);
  if (column.kind !== "number" && column.kind !== "time") {
    compiler.gaps.add(`${measure.field} is not indexed as a number, so it cannot be measured.`);
    return constant(null);
  }
  const field = column.stored;
  const metric = (agg: Dsl, pick: (result: Bucket) => unknown, path?: string): Metric => ({
    aggs: { [name]: agg },
    path,
    read(bucket) {
      const value = Number(pick(child(bucket, name)) ?? Number.NaN);
      return Number.isFinite(value) ? value * column.scale : null;
    },
  });
  const having = (inner: Metric) => narrowed({ exists: { field } }, name, inner, null);
  switch (measure.kind) {
    case "quantile": {
      compiler.notes.add("Percentiles are the cluster's estimates.");
      const percentiles = { ...valuesOf(column), percents: [measure.q * 100], keyed: false };
      return metric({ percentiles }, ({ values }) => values?.[0]?.value);
    }
    case "last": {
      const sort = [...byTime("desc", compiler), byColumn(column, "asc")];
      return having(metric({ top_hits: { size: 1, _source: false, sort } }, ({ hits }) => hits?.hits[0]?.sort.at(-1)));
    }
    default: {
      const plain = metric({ [measure.kind]: valuesOf(column) }, ({ value }) => value, name);
      // The engine's sum of nothing is 0.
      return measure.kind === "sum" ? having(plain) : plain;
    }
  }
}

function unfiltered(measure: Measure, name: string, isGrouped: boolean, compiler: Compiler): Metric {
  if (measure.kind === "count") return { aggs: {}, path: "_count", read: ({ doc_count = 0 }) => doc_count };
  if (measure.kind === "distinct") return distinct(measure.field, name, isGrouped, compiler);
  return "field" in measure ? numeric(measure, name, compiler) : constant(null);
}

export function metricOf(measure: Measure, name: string, isGrouped: boolean, compiler: Compiler): Metric {
  const metric = unfiltered(measure, name, isGrouped, compiler);
  if (!measure.where || measure.where.kind === "all") return metric;
  const isCount = measure.kind === "count" || measure.kind === "distinct";
  return narrowed(compiler.filter(measure.where), name, metric, isCount ? 0 : null);
}
