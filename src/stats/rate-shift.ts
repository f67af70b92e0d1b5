import { sum } from "simple-statistics";
import type { Shift } from "./level-shift.ts";

/** Per step of time: how often something happened, and how much opportunity it had. */
interface Rates {
  readonly hits: readonly number[];
  readonly exposure: readonly number[];
}

/** The likelihood ratio statistic at which a rise counts half. Chance seldom reaches it, even over many series. */
const CONVINCING = 20;
const MOST_RATIO = 200;
/** So many events count half: one bad request often causes several. */
const HANDFUL = 5;

const term = (seen: number, expected: number) => (seen > 0 ? seen * Math.log(seen / expected) : 0);

/** How many times more the baseline varies than independent events would: large for errors that come in bursts. */
function burstiness({ hits, exposure }: Rates, split: number, rate: number): number {
  const residuals = exposure
    .slice(0, split)
    .flatMap((chances, index) => (chances > 0 ? ((hits[index] ?? 0) - rate * chances) ** 2 / (rate * chances) : []));
  return rate > 0 ? Math.max(1, sum(residuals) / residuals.length) : 1;
}

/** The stretch from `split` on whose rate is least likely to be that of the steps before it. */
export function findRateShift(rates: Rates, split: number): (Shift & { readonly hits: number }) | undefined {
  const baseHits = sum(rates.hits.slice(0, split));
  const baseExposure = sum(rates.exposure.slice(0, split));
  if (baseExposure === 0) return undefined;
  const before = baseHits / baseExposure;

  let best = { start: 0, end: 0, hits: 0, after: 0, surprise: 0 };
  for (let start = split; start < rates.hits.length; start++) {
    if (!rates.hits[start]) continue;
    let [hits, exposure] = [0, 0];
    for (let last = start; last < rates.hits.length; last++) {
      hits += rates.hits[last] ?? 0;
      exposure += rates.exposure[last] ?? 0;
      if (!rates.hits[last] || hits <= 1.5 * before * exposure) continue;
      const pooled = (hits + baseHits) / (exposure + baseExposure);
      const surprise = 2 * (term(hits, pooled * exposure) + term(baseHits, pooled * baseExposure));
      if (surprise > best.surprise) best = { start, end: last + 1, hits, after: hits / exposure, surprise };
    }
  }
  if (best.hits === 0) return undefined;

  const { surprise, ...stretch } = best;
  const evidence = (surprise / burstiness(rates, split, before) / CONVINCING) ** 2;
  const ratio = Math.min(MOST_RATIO, best.after / ((baseHits + 0.5) / baseExposure));
  const lasting = 0.5 + (0.5 * (best.hits / best.after)) / sum(rates.exposure.slice(best.start));
  const sure = (evidence / (1 + evidence)) * (best.hits / (best.hits + HANDFUL));
  return { ...stretch, before, strength: Math.max(0, Math.log(ratio)) * sure * lasting };
}
