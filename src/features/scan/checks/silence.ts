import { median } from "simple-statistics";
import { plural } from "../../../output/wording.ts";
import { formatDuration, MINUTE_MS } from "../../../query/duration.ts";
import { count, type Group, lastSeen } from "../../../query/plan.ts";
import { and, exists } from "../../../query/predicate.ts";
import { groupBy, sumOf } from "../../../stats/collections.ts";
import { fired, inapplicable, type Judge, quiet, topOf } from "../outcome.ts";
import { lengthOf } from "../periods.ts";
import type { Rule } from "../rules.ts";
import type { Scope } from "../scope.ts";

const STEPS = 48;
/** Fewer steps of activity, or more pauses among them, make a job that comes and goes. */
const STEADY = { steps: 8, share: 0.8 };
/** A silence must outlast the service's longest pause so far by this factor. */
const PAUSES = 3;

/** What a service that sends steadily would have sent since its last record; undefined for any other. */
function overdue(buckets: readonly Group[], bucketMs: number, end: number) {
  const steps = [...groupBy(buckets, ({ bucket = 0 }) => bucket)].sort(([a], [b]) => a - b);
  const starts = steps.map(([start]) => start);
  const spanned = ((starts.at(-1) ?? 0) - (starts[0] ?? 0)) / bucketMs + 1;
  if (steps.length < STEADY.steps || steps.length < spanned * STEADY.share) return undefined;
  const last = Math.max(...buckets.map(({ values }) => values.last ?? 0));
  const pause = Math.max(...starts.map((start, at) => start - (starts[at - 1] ?? start)));
  const usual = median(steps.map(([, groups]) => sumOf(groups, ({ values }) => values.count ?? 0)));
  const isLong = end - last >= Math.max(MINUTE_MS, PAUSES * pause);
  return { last, due: isLong ? Math.round((usual * (end - last)) / bucketMs) : 0 };
}

/** Logs and spans are taken together: a service that still sends either is alive. */
export function planSilence(rule: Rule, scope: Scope): Judge {
  const { window, wholeData, clock } = scope.context;
  const end = wholeData ? window.to : Math.min(window.to, clock.now);
  const seen = { from: wholeData ? window.from : window.from - lengthOf(window), to: window.to };
  const bucketMs = Math.max(1, Math.ceil(lengthOf(seen) / STEPS));
  const measures = { count: count(), last: lastSeen() };
  const tables = (["logs", "spans"] as const).filter(scope.covers).map((signal) => {
    const where = and(scope.matching(rule, signal), exists("service"));
    return scope.batches[signal].add({ window: seen, where, groupBy: ["service"], bucketMs, measures });
  });
  return () => {
    const buckets = tables.flatMap((table): readonly Group[] => table().groups);
    const steady = [...groupBy(buckets, ({ keys }) => keys[0])].flatMap(([service, own]) => {
      const found = overdue(own, bucketMs, end);
      return found ? { service, ...found } : [];
    });
    if (steady.length === 0) return inapplicable("no service sends steadily enough to tell");
    const silent = steady.filter(({ due }) => due >= rule.min_count).sort((a, b) => b.due - a.due);
    if (silent.length === 0) return quiet(`0 of ${plural(steady.length, "steady service")}`);
    const lines = silent.map(
      ({ service, last, due }) =>
        `${service}: nothing for ${formatDuration(end - last)} after ${clock.format(last)}; about ${due} records were due`,
    );
    return fired({ what: `${silent.length} of ${plural(steady.length, "steady service")}`, top: topOf(lines) });
  };
}
