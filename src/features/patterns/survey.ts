// Patterns whose counts can be compared over time. A sample only names the patterns; the source then counts them.
import { count, type Table, type Window } from "../../query/plan.ts";
import { and, or, type Predicate, words } from "../../query/predicate.ts";
import { hullOf, within } from "../../query/window.ts";
import type { Context } from "../../tools/define.ts";
import { type PatternPlan, planPatterns } from "./mine.ts";
import { type Mined, noTally, type Pattern, type PatternOptions, patternsOf, type Sighting } from "./pattern.ts";
import { rowSighting } from "./sample.ts";

const MOST_ROWS = 5000;
const MOST_COUNTED = 20;
const PLAIN_WORDS = /(?<=^| )\p{Script=Latin}+(?:[,:]? \p{Script=Latin}+){0,5}(?=[,:.]?(?: |$))/gu;

/** Lines that are read apart from the others, so that a flood of one kind does not hide another. */
interface Tier {
  readonly where: Predicate;
  readonly ofErrors: boolean;
}

export interface Survey extends Pick<Mined, "patterns" | "sampled"> {
  /** Some lines are in no pattern, although no sample was taken. */
  readonly cut: boolean;
}

type Options = PatternOptions & { readonly windows: readonly Window[] };

/** The commonest patterns that their fixed words tell from the others, each with the test for those words. */
function wordingsOf(patterns: readonly Pattern[]) {
  return patterns.slice(0, MOST_COUNTED).flatMap((pattern) => {
    const runs = (pattern.template.match(PLAIN_WORDS) ?? []).sort((a, b) => b.length - a.length).slice(0, 2);
    const isShared = patterns.some((other) => other !== pattern && runs.every((run) => other.template.includes(run)));
    return runs.length === 0 || isShared ? [] : { pattern, where: and(...runs.map((run) => words(run, "message"))) };
  });
}

function planCounts(sample: readonly Sighting[], tier: Tier, options: Options): PatternPlan<Sighting[]> {
  const { windows, by, bucketMs } = options;
  const wordings = wordingsOf(patternsOf(sample));
  const measures = Object.fromEntries(wordings.map(({ where }, at) => [`p${at}`, count(where)]));
  const ask = { where: and(options.where, tier.where), groupBy: by ? [by] : [], bucketMs, measures };
  const sightingsIn = ({ groups }: Table<"logs">, index: number) =>
    groups.flatMap(({ keys: [key = null], bucket, values }) =>
      wordings.flatMap(({ pattern }, at): Sighting[] => {
        const lines = values[`p${at}`];
        if (!lines) return [];
        const tally = { ...noTally(), count: lines, errors: tier.ofErrors ? lines : 0 };
        const { example } = pattern.parts.get(key) ?? pattern;
        const tallies = windows.map((_, place) => (place === index ? tally : noTally()));
        return [{ example, key, windows: tallies, buckets: bucket === undefined ? [] : [[bucket, lines]] }];
      }),
    );
  // The sample still shows the miner which parts vary.
  const uncounted = sample.map((sighting) => ({ ...sighting, windows: windows.map(noTally), buckets: [] }));
  return {
    asks: wordings.length > 0 ? windows.map((window) => ({ ...ask, window })) : [],
    digest: async (tables) => [...uncounted, ...tables.flatMap(sightingsIn)],
  };
}

async function planTier({ logs }: Context, tier: Tier, options: Options) {
  const { windows } = options;
  const limit = Math.min(MOST_ROWS, logs.capabilities.maxRows);
  const rows = await logs.rows({
    window: hullOf(windows),
    where: and(or(...windows.map(within)), options.where, tier.where),
    sort: { field: "timestamp", order: "desc" },
    limit,
    commonOnly: true,
    aside: true,
  });
  const sightings = rows.flatMap((row) =>
    windows.flatMap(({ from, to }, index) =>
      row.timestamp >= from && row.timestamp < to
        ? rowSighting(row, options, { windows, index, weight: 1, ofErrors: tier.ofErrors })
        : [],
    ),
  );
  if (rows.length < limit) return { asks: [], digest: async () => sightings, sampled: false };
  return { ...planCounts(sightings, tier, options), sampled: true };
}

/**
 * Where the source cannot group by shape, this costs one request a tier, however many lines there are. The `tiers`
 * must part the lines of `where`, and `by` must be a common field. With `sampled`, patterns may be missing.
 */
export async function planSurvey(
  context: Context,
  options: Options,
  tiers: readonly Tier[],
): Promise<PatternPlan<Survey>> {
  if (context.logs.capabilities.groupsByShape) {
    const { asks, digest } = planPatterns(context, options);
    const surveyOf = (mined: Mined) => ({ ...mined, cut: mined.totals.some(({ leftOut }) => leftOut > 0) });
    return { asks, digest: (tables) => digest(tables).then(surveyOf) };
  }
  const plans = await Promise.all(tiers.map((tier) => planTier(context, tier, options)));
  return {
    asks: plans.flatMap(({ asks }) => asks),
    async digest(tables) {
      const rest = [...tables];
      const sightings = await Promise.all(plans.map((plan) => plan.digest(rest.splice(0, plan.asks.length))));
      const patterns = patternsOf(sightings.flat()).filter((pattern) => pattern.count > 0);
      return { patterns, sampled: plans.some(({ sampled }) => sampled), cut: false };
    },
  };
}
