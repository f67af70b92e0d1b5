import { sum } from "simple-statistics";
import { clip } from "../../../output/values.ts";
import { plural } from "../../../output/wording.ts";
import type { Window } from "../../../query/plan.ts";
import type { Counted, Tally } from "../batch.ts";
import { fired, NO_BASELINE, type Outcome, quiet, topOf, unchecked } from "../outcome.ts";
import type { Trial } from "../periods.ts";
import type { Rule } from "../rules.ts";
import { type Counts, droppedNote, isSignificant } from "./growth.ts";

const NAME_CHARS = 100;

/** The groups that occur in the window, largest first, as a finding shows them. */
export function leading(groups: readonly Counted[], window: Window) {
  const present = groups.filter((group) => group.count(window) > 0).sort((a, b) => b.count(window) - a.count(window));
  const top = present.flatMap(({ key, count }) => (key === null ? [] : `${clip(key, NAME_CHARS)}: ${count(window)}`));
  const examples = present.flatMap(({ example }) => (example && "message" in example ? example : []));
  return { top: top.length > 0 ? topOf(top) : undefined, examples };
}

type Sources = Pick<Counts, "traffic" | "tries"> & { readonly matches: Pick<Tally, "groups" | "cut"> };

/** Groups that no baseline period saw. Where the baseline is short, they must also be too many to be chance. */
export function judgeNovelty(rule: Rule, noun: string, trial: Trial, { matches, traffic, tries }: Sources): Outcome {
  const { window, baselines } = trial;
  const periods = baselines.filter((period) => traffic.count(period) > 0);
  if (periods.length === 0) return NO_BASELINE;
  const never = { count: 0, exposure: sum(periods.map(traffic.count)) };
  const needsProof = tries > 1 || rule.kind === "patterns";
  const unseen = matches.groups.filter(
    ({ key, count }) => key !== null && count(window) > 0 && periods.every((period) => count(period) === 0),
  );
  // Every group is a further go for chance.
  const fresh = unseen.filter((group) => {
    const now = { count: group.count(window), exposure: traffic.count(window) };
    return (
      now.count >= rule.min_count && (!needsProof || isSignificant(now, never, tries * matches.groups.length, rule))
    );
  });
  const baseline_note = droppedNote(trial, periods.length);
  if (fresh.length > 0) {
    const { top, examples } = leading(fresh, window);
    const count = sum(fresh.map((group) => group.count(window)));
    return fired({ what: plural(fresh.length, `new ${noun}`), count, baseline_note, top }, examples);
  }
  if (matches.cut) return unchecked(`there are too many ${noun}s to read them all; narrow the query or the window`);
  return unseen.length > 0
    ? quiet(`${unseen.length} new`, "too rare to tell from chance")
    : quiet("0 new", baseline_note);
}
