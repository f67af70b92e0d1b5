import { sum } from "simple-statistics";
import { groupBy, maxBy, sumOf } from "../../../stats/collections.ts";
import { findRateShift } from "../../../stats/rate-shift.ts";
import { type Finding, percent, type Scene, sustained } from "../finding.ts";
import type { Path, Walk } from "../paths.ts";

/** A step is expected after another when it came next in at least this share of the baseline's requests. */
const USUAL = 0.2;
const LEAST_SEEN = 3;
const NOTABLE = 0.3;
const CALLEE_WEIGHT = 0.8;

/** Each pair of steps of one service whose second used to follow the first, and the requests in which it did not. */
function breaksIn(paths: readonly Path[], scene: Scene) {
  const { slots, split } = scene;
  const passes = paths.flatMap((path) => {
    const counts = slots.map(() => 0);
    for (const { slot } of path.walks) if (slot !== undefined) counts[slot] = (counts[slot] ?? 0) + 1;
    const usual = sum(counts.slice(0, split));
    return path.steps.map((from, at) => ({
      path,
      counts,
      usual,
      from,
      to: path.steps[at + 1],
      left: path.steps.length - at,
    }));
  });
  const bySlot = (some: typeof passes) => slots.map((_, slot) => sumOf(some, ({ counts }) => counts[slot] ?? 0));
  const timesSeen = (some: typeof passes) => sum(some.map(({ usual }) => usual));

  return [...groupBy(passes, ({ from }) => from)].flatMap(([from, through]) =>
    [...groupBy(through, ({ to }) => to)].flatMap(([to, onward]) => {
      if (to === undefined || timesSeen(onward) < Math.max(LEAST_SEEN, USUAL * timesSeen(through))) return [];
      // A step that another has replaced, such as a reworded log line, leaves the path as long as it was.
      const usualLeft = maxBy(onward, ({ usual }) => usual)?.left ?? 0;
      const lacking = through.filter(({ path, left }) => left < usualLeft && !path.steps.includes(to));
      if (lacking.length === 0) return [];
      const [hits, exposure] = [bySlot(lacking), bySlot(through)];
      const shift = sustained(findRateShift({ hits, exposure }, split), scene);
      if (!shift || shift.strength < NOTABLE) return [];
      const broken = lacking
        .flatMap(({ path }) => path.walks)
        .filter(({ slot = -1 }) => slot >= shift.start && slot < shift.end);
      const values = exposure.map((all, slot) => (all > 0 ? 100 * (1 - (hits[slot] ?? 0) / all) : null));
      return { from, to, shift, values, broken };
    }),
  );
}

/** Steps that used to follow and no longer do, credited to the deepest place where the path breaks. */
export function pathFindings(scene: Scene): Finding[] {
  const breaks = [...groupBy(scene.paths, ({ service }) => service)].flatMap(([service, own]) =>
    breaksIn(own, scene).map((found) => ({ ...found, service })),
  );
  const brokenWalks = new Set(breaks.flatMap(({ broken }) => broken));
  const hasBreakBelow = ({ calls }: Walk): boolean =>
    calls.some((call) => brokenWalks.has(call) || hasBreakBelow(call));

  return breaks.flatMap(({ service, from, to, shift, values, broken }) => {
    const deepest = broken.filter((walk) => !hasBreakBelow(walk));
    const share = (some: readonly Walk[]) => Math.max(0.1, some.length / broken.length);
    const [now, usually] = [percent(1 - shift.after), percent(1 - shift.before)];
    const common = { fault: "broken_path", shift, measure: "% of requests that go on", values } as const;
    const reason = `${now} of requests go on from ${from} to ${to}, down from ${usually}`;
    const own = { ...common, service, strength: shift.strength * share(deepest), reason };
    const [callee, after = []] =
      maxBy(
        groupBy(deepest, ({ lastCalled }) => lastCalled),
        ([, { length }]) => length,
      ) ?? [];
    if (callee === undefined) return own;
    // A caller that gives up right after an answer may have been given a bad one.
    const blame = `${service} stops after calling it: ${now} of requests go on to ${to}, down from ${usually}`;
    return [
      own,
      { ...common, service: callee, strength: CALLEE_WEIGHT * shift.strength * share(after), reason: blame },
    ];
  });
}
