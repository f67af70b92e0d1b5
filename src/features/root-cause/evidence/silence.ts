import { mean } from "simple-statistics";
import { groupBy } from "../../../stats/collections.ts";
import { type Levels, present, type Shift } from "../../../stats/level-shift.ts";
import { type Finding, moved, rateMoved, type Scene } from "../finding.ts";

import { allLoads } from "./load.ts";

const QUIET_SHARE = 0.1;
const FULL_STRENGTH = 4;
/** So many requests must be missing for a silence to count half. */
const MISSED_REQUESTS = 30;
/** A service that reports zero traffic is at least alive, and may just not have been asked. */
const IDLE_WEIGHT = 0.4;

/** The last stretch of the window in which a series stayed near zero, if that is far longer than any lull before. */
function findSilence(values: Levels, split: number): Shift | undefined {
  const baseline = present(values.slice(0, split));
  const before = baseline.length >= 3 ? mean(baseline) : 0;
  if (before <= 0) return undefined;
  let [lull, run] = [0, { start: 0, samples: 0 }];
  let longest = { start: 0, end: 0, samples: 0 };
  for (const [slot, value] of values.entries()) {
    if (value === null) continue;
    const samples = value > before * QUIET_SHARE ? 0 : (slot === split ? 0 : run.samples) + 1;
    run = { start: samples === 1 ? slot : run.start, samples };
    if (slot < split) lull = Math.max(lull, samples);
    else if (samples > longest.samples) longest = { ...run, start: Math.max(split, run.start), end: slot + 1 };
  }
  const beyond = longest.samples - 2 * lull - 1;
  if (beyond <= 0) return undefined;
  const { start, end } = longest;
  const after = mean(present(values.slice(start, end)));
  const lasts = present(values.slice(end)).length === 0 ? 1 : 0.5;
  return { start, end, before, after, strength: (FULL_STRENGTH * lasts * beyond) / (beyond + lull + 2) };
}

function lostTraffic(scene: Scene): Finding[] {
  const { slots, split } = scene;
  return [...groupBy(allLoads(scene), ({ measure }) => measure).values()].flatMap((peers) => {
    // Before a signal's first record and after its last, nothing is known of any one service.
    const heard = slots.map((_, slot) => peers.some(({ values }) => values[slot]));
    const [first, last] = [heard.indexOf(true), heard.lastIndexOf(true)];
    return peers.flatMap(({ service, measure, counted, requests, values: all }) => {
      const values = counted ? all.map((value, slot) => (slot < first || slot > last ? null : value)) : all;
      const shift = findSilence(values, split);
      if (!shift) return [];

      const missed = requests(shift, shift.before);
      const sure = (missed / (missed + MISSED_REQUESTS)) * (counted ? 1 : IDLE_WEIGHT);
      const reason = counted
        ? `${measure.replace(/ a minute$/, "")} ${rateMoved(shift)}`
        : `${measure} ${moved(shift)}`;
      return {
        service,
        fault: "silence",
        echoes: "callers",
        strength: shift.strength * sure,
        shift,
        reason,
        measure,
        values,
      };
    });
  });
}

/** A process that is gone reports nothing, where an idle one still reports its CPU and memory. */
function lostMetrics({ metrics, slots, split }: Scene): Finding[] {
  const vital = metrics.filter(({ meaning }) => meaning === "cpu" || meaning === "memory");
  const scraped = slots.map((_, slot) => vital.some(({ values }) => values[slot] !== null));
  return [...groupBy(vital, ({ service }) => service)].flatMap(([service, own]) => {
    if (own.every(({ ofMachine }) => ofMachine)) return [];
    const values = scraped.map((any, slot) =>
      any ? own.filter((series) => series.values[slot] !== null).length : null,
    );
    const shift = findSilence(values, split);
    if (!shift) return [];
    const reason = "its CPU and memory metrics stopped while those of others went on";
    return { service, fault: "crash", strength: shift.strength, shift, reason, measure: "metrics reported", values };
  });
}

/** Services that were busy and went quiet. */
export const silenceFindings = (scene: Scene): Finding[] => [...lostTraffic(scene), ...lostMetrics(scene)];
