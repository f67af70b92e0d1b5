import { plural } from "../../../output/wording.ts";
import { formatDuration } from "../../../query/duration.ts";
import { count, type Group, type Measure, type Window } from "../../../query/plan.ts";
import { and, exists } from "../../../query/predicate.ts";
import { within } from "../../../query/window.ts";
import { acrossWindows, distinct, keyOf } from "../batch.ts";
import { fired, inapplicable, type Judge, NO_BASELINE, quiet, rounded, topOf, worstOf } from "../outcome.ts";
import { type Trial, windowsOf } from "../periods.ts";
import type { Rule } from "../rules.ts";
import type { Scope } from "../scope.ts";
import { dated } from "./counts.ts";
import { changeOf, planReadings, usualOf } from "./readings.ts";

/** `records` is the multiple of `min_count` that each needs: a tail is known only from many. */
const QUANTILES = [
  { name: "median", q: 0.5, records: 1 },
  { name: "p95", q: 0.95, records: 5 },
];
/** Nobody is woken for 2 ms becoming 5. */
const LEAST_RISE_MS = 50;

interface Change {
  readonly who: string;
  readonly text: string;
  readonly ratio: number;
}

/** The changes in a trial; undefined where this signal holds no durations at all. */
type Changes = (trial: Trial) => Change[] | undefined;

function planDurations(rule: Rule, scope: Scope, signal: "logs" | "spans", field: string | undefined): Changes {
  if (!field || !scope.covers(signal)) return () => undefined;
  const windows = distinct(windowsOf(scope.trials(rule)));
  const measures: Record<string, Measure> = { all: count() };
  for (const window of windows) {
    const where = within(window);
    measures[`n${keyOf(window)}`] = count(where);
    for (const { name, q } of QUANTILES) measures[name + keyOf(window)] = { kind: "quantile", field, q, where };
  }
  const where = and(scope.matching(rule, signal), exists(field));
  const table = scope.batches[signal].add({ ...acrossWindows(where, windows), groupBy: ["service"], measures });
  // nginx gives its request_time in seconds.
  const unit = /request_time$|_s(ec(ond)?s?)?$/.test(field) ? 1000 : 1;

  const changesOf = ({ keys, values }: Group, { window, baselines }: Trial) =>
    QUANTILES.flatMap(({ name, records }) => {
      const read = (period: Window) =>
        (values[`n${keyOf(period)}`] ?? 0) >= records * rule.min_count ? values[name + keyOf(period)] : undefined;
      const [now, before] = [read(window), usualOf(baselines.map(read))];
      if (now == null || before === undefined) return [];
      const text = `${name} ${formatDuration(now * unit)} (was ${formatDuration(before * unit)})`;
      return { who: keys[0] ?? "(no service)", text, ratio: (now - before) * unit >= LEAST_RISE_MS ? now / before : 1 };
    });
  return (trial) => {
    const groups: readonly Group[] = table().groups;
    return groups.length > 0 ? groups.flatMap((group) => changesOf(group, trial)) : undefined;
  };
}

function planMetrics(rule: Rule, scope: Scope): Changes {
  const readings = planReadings(rule, scope, windowsOf(scope.trials(rule)));
  return ({ window, baselines }) => {
    const series = readings().filter(({ meaning }) => meaning === "latency");
    if (series.length === 0) return undefined;
    return series.flatMap((one) => {
      const change = changeOf(one, window, baselines);
      if (!change?.before) return [];
      const { now, before } = change;
      return { who: one.label, text: `${rounded(now)} (was ${rounded(before)})`, ratio: now / before };
    });
  };
}

/** Judged from spans; without them from a duration field of the logs, and failing that from metrics. */
export function planLatency(rule: Rule, scope: Scope): Judge {
  const field = scope.context.config.investigation.latency_fields.find((name) => scope.fields.includes(name));
  const sources = Object.entries({
    spans: planDurations(rule, scope, "spans", "duration_ms"),
    logs: planDurations(rule, scope, "logs", field),
    metrics: planMetrics(rule, scope),
  });
  const judge = (trial: Trial) => {
    const read = sources.map(([signal, changesIn]) => ({ signal, changes: changesIn(trial) }));
    const { signal, changes } = read.find((source) => source.changes?.length) ?? {};
    if (!changes) {
      return read.some((source) => source.changes)
        ? NO_BASELINE
        : inapplicable("no spans, duration field or latency metric");
    }
    const slower = new Map<string, string>();
    for (const { who, text, ratio } of changes.sort((a, b) => b.ratio - a.ratio)) {
      if (ratio >= (rule.growth ?? Number.POSITIVE_INFINITY) && !slower.has(who)) slower.set(who, `${who}: ${text}`);
    }
    const what = `${slower.size} of ${plural(new Set(changes.map(({ who }) => who)).size, signal === "metrics" ? "metric" : "service")}`;
    return slower.size > 0
      ? fired({ what: signal === "metrics" ? what : `${what}, by ${signal}`, top: topOf([...slower.values()]) })
      : quiet(what);
  };
  return () => worstOf(scope.trials(rule).map((trial) => dated(judge(trial), trial, scope)));
}
