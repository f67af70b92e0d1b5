import { plural } from "../../../output/wording.ts";
import { keyOf } from "../batch.ts";
import { fired, inapplicable, type Judge, NO_BASELINE, quiet, rounded, topOf } from "../outcome.ts";
import { windowsOf } from "../periods.ts";
import type { Rule } from "../rules.ts";
import { LOGS_ONLY, type Scope } from "../scope.ts";
import { changeOf, planReadings, type Series } from "./readings.ts";

const RESOURCES = ["cpu", "memory", "disk", "saturation"];
const PERCENT = /%|percent|pct/i;
const FRACTION = /utili[sz]ation|(^|[._])(ratio|util)($|[._])/i;
/** A hit ratio or a throttled share is no measure of how full something is. */
const OTHER_SHARE = /hit|fragment|compress/i;
/** A fraction may pass 1 a little; a metric that goes further is in percent. */
const MOST_FRACTION = 1.5;

const isShare = ({ metric, meaning }: Series) =>
  RESOURCES.includes(meaning) && (PERCENT.test(metric) || FRACTION.test(metric)) && !OTHER_SHARE.test(metric);

export function planSaturation(rule: Rule, scope: Scope): Judge {
  if (!scope.covers("metrics")) return () => inapplicable(LOGS_ONLY);
  const { threshold = Number.POSITIVE_INFINITY, growth = Number.POSITIVE_INFINITY } = rule;
  const trials = scope.trials(rule);
  const judged = scope.context.wholeData ? windowsOf(trials) : [scope.context.window];
  const readings = planReadings(rule, scope, windowsOf(trials));
  return () => {
    const series = readings().filter(({ values }) => judged.some((window) => values.has(keyOf(window))));
    if (series.length === 0) return inapplicable("no metrics");
    const shares = series.filter(isShare);
    const queues = series.filter((one) => one.meaning === "saturation" && !isShare(one));
    if (shares.length + queues.length === 0) return inapplicable("no metric reads as a utilisation or a queue");

    const large = shares.filter(({ values }) => [...values.values()].some(({ peak }) => peak > MOST_FRACTION));
    const inPercent = new Set(large.map(({ metric }) => metric));
    const used = shares.map(({ metric, label, meaning, values }) => {
      // One full disk among many is lost in their mean, while a CPU's peak is only a moment.
      const levels = judged.map((window) => values.get(keyOf(window))?.[meaning === "disk" ? "peak" : "reading"] ?? 0);
      return { label, percent: Math.max(...levels) * (PERCENT.test(metric) || inPercent.has(metric) ? 1 : 100) };
    });
    used.sort((a, b) => b.percent - a.percent);
    const changes = queues.map((queue) => ({
      label: queue.label,
      tried: trials.flatMap(({ window, baselines }) => changeOf(queue, window, baselines) ?? []),
    }));
    const lines = [
      ...used.filter(({ percent }) => percent >= threshold).map((one) => `${one.label}: ${Math.round(one.percent)}%`),
      ...changes.flatMap(({ label, tried }) => {
        const rise = tried.find(({ now, before }) => now >= rule.min_count && now >= growth * before);
        return rise ? `${label}: ${rounded(rise.now)} (was ${rounded(rise.before)})` : [];
      }),
    ];
    const watched = plural(shares.length + queues.length, "gauge");
    if (lines.length > 0) return fired({ what: `${lines.length} of ${watched}`, top: topOf(lines) });
    if (queues.length > 0 && changes.every(({ tried }) => tried.length === 0)) return NO_BASELINE;
    return quiet(`0 of ${watched}${used[0] ? ` (highest ${Math.round(used[0].percent)}%)` : ""}`);
  };
}
