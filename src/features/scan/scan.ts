import { parseDuration } from "../../query/duration.ts";
import { invalid } from "../../query/errors.ts";
import type { Context } from "../../tools/define.ts";
import { tally } from "./batch.ts";
import { planLogRule, planSpanRule } from "./checks/counts.ts";
import { planLatency } from "./checks/latency.ts";
import { planNewPatterns } from "./checks/patterns.ts";
import { planSaturation } from "./checks/saturation.ts";
import { planSilence } from "./checks/silence.ts";
import { absencesIn } from "./names.ts";
import { inapplicable, type Judge, unchecked } from "./outcome.ts";
import type { BaselineKeys } from "./periods.ts";
import { type Judged, report } from "./report.ts";
import type { ScanResult } from "./result.ts";
import { appliesTo, type Choice, chooseRules, type Rule } from "./rules.ts";
import { openScope, type Scope } from "./scope.ts";

interface ScanArgs extends Choice, BaselineKeys {
  readonly query?: string;
  readonly samples?: boolean;
}

const PLANNERS = {
  logs: planLogRule,
  spans: planSpanRule,
  patterns: planNewPatterns,
  silence: planSilence,
  latency: planLatency,
  saturation: planSaturation,
};

function plan(rule: Rule, scope: Scope): Judge | Promise<Judge> {
  if (!appliesTo(rule, scope.context.instance)) return () => inapplicable(`only for ${rule.instances?.join(", ")}`);
  return PLANNERS[rule.kind ?? "logs"](rule, scope);
}

/** Doubts a caller's query that picks out nothing, or names what is not there. */
function planQueryCheck({ context, args, asked, batches, fields }: Scope): () => Promise<void> {
  const { logs, window, evidence } = context;
  if (asked.kind === "all" || fields.length === 0) return async () => {};
  const inScope = tally(batches.logs, asked, [window]);
  return async () => {
    const services = inScope().groups.flatMap(({ key }) => key ?? []);
    // The reader names the nearest real ones, at the price of further requests.
    if (absencesIn(asked, { fields, services }).length > 0) await logs.filter(args.query);
    if (inScope().count(window) === 0) evidence.doubt("no_data", "No logs in this window match the query.");
  };
}

function doubtGaps(judged: readonly Judged[], { evidence }: Context): void {
  const gaps = judged.filter(({ outcome }) => outcome.kind === "skipped" && outcome.isGap);
  if (gaps.length > 0) evidence.doubt("partial", `Could not check ${gaps.map(({ rule }) => rule.name).join(", ")}.`);
  else if (judged.every(({ outcome }) => outcome.kind === "skipped")) {
    evidence.doubt("no_data", "None of the rules applies to this data.");
  }
}

export async function runScan(args: ScanArgs, context: Context): Promise<ScanResult> {
  const { evidence, wholeData } = context;
  if ([args.baseline, args.baseline_shift].some((text) => text && parseDuration(text) === 0)) {
    throw invalid("bad_duration", "baseline and baseline_shift must be longer than zero.");
  }
  const rules = chooseRules(args, context);
  const scope = await openScope(args, rules, context);
  const planned = await Promise.all(rules.map(async (rule) => ({ rule, judge: await plan(rule, scope) })));
  const checkQuery = planQueryCheck(scope);
  await Promise.all(Object.values(scope.batches).map((batch) => batch.send()));
  await checkQuery();
  await context.judgeCoverage();

  const isEmpty = evidence.status === "no_data";
  const judged = await Promise.all(
    planned.map(async ({ rule, judge }) => ({ rule, outcome: isEmpty ? unchecked("no data") : await judge() })),
  );
  if (!isEmpty) doubtGaps(judged, context);
  if (!isEmpty && wholeData && rules.some((rule) => scope.trials(rule).length > 1 && (rule.kind || rule.growth))) {
    evidence.note("Each quarter of the data was compared with all before it; a fault there from the start is no rise.");
  }
  return report(judged, args.samples ?? true, scope);
}
