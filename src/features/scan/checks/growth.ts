import { HOUR_MS } from "../../../query/duration.ts";
import type { Window } from "../../../query/plan.ts";
import { chanceOfRise, type Rate } from "../../../stats/rates.ts";
import type { Tally } from "../batch.ts";
import { fired, NO_BASELINE, type Outcome, quiet, rounded, unchecked } from "../outcome.ts";
import type { Trial } from "../periods.ts";
import type { Rule } from "../rules.ts";

export interface Counts {
  readonly matches: Tally;
  readonly traffic: Tally;
  /** From the oldest record to now. */
  readonly covered: Window;
  /** How many periods are tried, each of which gives chance another go. */
  readonly tries: number;
}

/** Rounded down, so that it never reads as certain or as over a bar that it missed. */
const confidenceOf = (now: Rate, before: Rate, tries: number): number =>
  Math.min(0.9999, Math.floor(Math.max(0, 1 - tries * chanceOfRise(now, before)) * 1e4) / 1e4);

export const isSignificant = (now: Rate, before: Rate, tries: number, { confidence }: Rule): boolean =>
  Math.min(1, tries * chanceOfRise(now, before)) <= 1 - confidence;

export function droppedNote({ baselines }: Trial, kept: number): string | undefined {
  const dropped = baselines.length - kept;
  return dropped > 0 ? `${dropped} of ${baselines.length} baseline periods hold no data and were left out` : undefined;
}

const levelOf = ({ count, exposure }: Rate) => count / exposure;

/** Compares the window with the baseline period of median rate. */
export function judgeGrowth(rule: Rule, growth: number, trial: Trial, counts: Counts): Outcome {
  const { matches, traffic, covered, tries } = counts;
  const periods = trial.baselines.filter((window) => traffic.count(window) > 0);
  const share = (window: Window) => ({ count: matches.count(window), exposure: traffic.count(window) });
  const hourly = (window: Window) => ({
    count: matches.count(window),
    exposure: Math.max(1, Math.min(window.to, covered.to) - Math.max(window.from, covered.from)) / HOUR_MS,
  });
  const median = (rateIn: (window: Window) => Rate) =>
    periods.map(rateIn).sort((a, b) => levelOf(a) - levelOf(b))[Math.floor((periods.length - 1) / 2)];

  const usual = median(share);
  if (!usual) return NO_BASELINE;
  // In a log of little but errors their share has no room to grow, and only their rate can tell.
  const byShare = rule.per_traffic && levelOf(usual) * growth < 1;
  const now = byShare ? share(trial.window) : hourly(trial.window);
  const before = (byShare ? usual : median(hourly)) ?? usual;
  if (now.exposure === 0) return tries > 1 ? NO_BASELINE : unchecked("the window holds no traffic to compare with");

  const shown = (rate: Rate) => (byShare ? `${rounded(100 * levelOf(rate))}%` : `${rounded(levelOf(rate))}/h`);
  const ratio = now.count === 0 ? 0 : levelOf(now) / levelOf(before);
  const seen = now.count + before.count === 0 ? "0" : `${now.count} (${shown(now)}, was ${shown(before)})`;
  const baseline_note = droppedNote(trial, periods.length);
  if (ratio < growth) return quiet(seen, baseline_note);
  if (now.count < rule.min_count) return quiet(seen, `up, but under min_count ${rule.min_count}`);
  const confidence = confidenceOf(now, before, tries);
  if (!isSignificant(now, before, tries, rule)) return quiet(seen, `up, but may be chance (confidence ${confidence})`);
  return fired({
    what: `${shown(now)}${byShare ? " of traffic" : ""}, was ${shown(before)}`,
    count: now.count,
    baseline_count: before.count,
    growth: before.count > 0 ? rounded(ratio) : undefined,
    confidence,
    baseline_note,
  });
}
