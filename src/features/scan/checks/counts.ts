import { plural } from "../../../output/wording.ts";
import type { Window } from "../../../query/plan.ts";
import { and, exists, leavesOf } from "../../../query/predicate.ts";
import { type Batch, startOfData, type Tally, tally } from "../batch.ts";
import { absencesIn, canMatch, lacking } from "../names.ts";
import { fired, inapplicable, type Judge, type Outcome, quiet, unchecked, worstOf } from "../outcome.ts";
import { type Trial, windowsOf } from "../periods.ts";
import type { Rule } from "../rules.ts";
import { LOGS_ONLY, type Scope } from "../scope.ts";
import { judgeGrowth } from "./growth.ts";
import { judgeNovelty, leading } from "./novelty.ts";

function withLeaders(outcome: Outcome, matches: Tally, window: Window): Outcome {
  if (outcome.kind !== "fired") return outcome;
  const { top, examples } = leading(matches.groups, window);
  return fired({ ...outcome.figures, top }, examples);
}

export function dated(outcome: Outcome, trial: Trial, scope: Scope): Outcome {
  return outcome.kind === "fired"
    ? fired({ ...outcome.figures, period: scope.period(trial) }, outcome.examples)
    : outcome;
}

function judgeThreshold(threshold: number, matches: Tally, window: Window): Outcome {
  const count = matches.count(window);
  if (count <= threshold) return quiet(String(count));
  const what = `${plural(count, "line")}${threshold > 0 ? `, over the threshold of ${threshold}` : ""}`;
  return withLeaders(fired({ what, count }), matches, window);
}

/** Asks for a rule's counts. Any one of its conditions fires it. */
function planConditions(rule: Rule, scope: Scope, signal: "logs" | "spans", by?: string) {
  const { threshold, growth, new_groups } = rule;
  const { window, clock, wholeData } = scope.context;
  const batch: Batch = scope.batches[signal];
  const trials = growth || new_groups ? scope.trials(rule) : [];
  const windows = [window, ...windowsOf(trials)];
  const inScope = scope.traffic(signal);
  const matches = tally(
    batch,
    and(scope.matching(rule, signal), rule.errors_only ? scope.isError : undefined),
    windows,
    by,
  );
  const everything = tally(batch, inScope, windows);
  const traffic = tally(batch, and(inScope, scope.parse(rule.traffic_query, signal)), windows);
  const start = growth ? startOfData(batch, inScope, windows) : () => window.from;
  return {
    everything,
    judge(): Outcome {
      const covered = { from: start(), to: wholeData ? window.to : Math.max(clock.now, window.from) };
      const counts = { matches: matches(), traffic: traffic(), covered, tries: trials.length };
      const overTrials = (judge: (trial: Trial) => Outcome) =>
        worstOf(trials.map((trial) => dated(judge(trial), trial, scope)));
      const outcomes = [
        threshold === undefined ? [] : judgeThreshold(threshold, counts.matches, window),
        new_groups ? overTrials((trial) => judgeNovelty(rule, `${rule.group_by} value`, trial, counts)) : [],
        growth
          ? overTrials((trial) => withLeaders(judgeGrowth(rule, growth, trial, counts), counts.matches, trial.window))
          : [],
      ].flat();
      return worstOf(outcomes);
    },
  };
}

export function planLogRule(rule: Rule, scope: Scope): Judge {
  const { fields, context } = scope;
  const own = and(scope.parse(rule.query), scope.parse(rule.traffic_query));
  const masked = leavesOf(and(own, scope.parse(rule.exclude))).find(
    ({ field }) => field && context.mask.isSensitive(field),
  );
  if (masked) return () => unchecked(`the field "${masked.field}" is masked, so it cannot be queried`);
  if (fields.length === 0) return () => inapplicable("no logs");
  const required = rule.requires?.find((field) => !fields.includes(field));
  if (required) return () => inapplicable(lacking("field", required, fields));

  const skip = rule.isOwn ? unchecked : inapplicable;
  const { group_by } = rule;
  const named = scope.groupFields.get(rule);
  const by = fields.find((field) => field === named);
  if (group_by && !by) {
    const reason = lacking("field", group_by, rule.isOwn ? fields : []);
    if (rule.new_groups) return () => skip(reason);
    context.evidence.note(`${rule.name} is grouped by service, as there is ${reason}.`);
  }
  const { everything, judge } = planConditions(rule, scope, "logs", by);
  return () => {
    if (everything().count(context.window) === 0) return skip("no logs in the window");
    const known = { fields, services: everything().groups.flatMap(({ key }) => key ?? []) };
    if (canMatch(own, known)) return judge();
    return skip(rule.isOwn ? absencesIn(own, known).slice(0, 2).join(", ") : "the logs have none of its fields");
  };
}

export function planSpanRule(rule: Rule, scope: Scope): Judge {
  if (!scope.covers("spans")) return () => inapplicable(LOGS_ONLY);
  const { window } = scope.context;
  const { everything, judge } = planConditions(rule, scope, "spans", rule.group_by);
  const withStatus = tally(scope.batches.spans, exists("status"), [window]);
  return () => {
    if (everything().count(window) === 0) return inapplicable("no spans");
    return withStatus().count(window) > 0 ? judge() : inapplicable("the spans carry no status");
  };
}
