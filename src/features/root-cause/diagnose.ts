import { sum } from "simple-statistics";
import { hullOf } from "../../query/window.ts";
import { maxBy } from "../../stats/collections.ts";
import type { Context } from "../../tools/define.ts";
import { skillsFor } from "../knowledge/index.ts";
import { confidenceOf, coverageOf } from "./certainty.ts";
import { percent } from "./finding.ts";
import { findFirstError } from "./first-error.ts";
import { gather } from "./gather/index.ts";
import { gridOver } from "./grid.ts";
import { INCIDENT, judge } from "./judge.ts";
import { nextCalls } from "./next.ts";
import { type BaselineArgs, periodsOf } from "./periods.ts";
import { type Brief, candidatesOf, describeIncident } from "./report.ts";
import type { Verdict } from "./verdict.ts";

type Coverage = ReturnType<typeof coverageOf>;

const listed = (signals: readonly string[]) => new Intl.ListFormat("en-GB").format(signals);

/** Records each signal that could not be compared, since finding nothing in it is then no all-clear. */
function doubtCoverage({ used, withoutBaseline, stopped }: Coverage, { evidence }: Context): void {
  if (withoutBaseline.length > 0) {
    const fix = "set baseline_from and baseline_to to a normal period that has them";
    evidence.doubt("partial", `The baseline holds too few ${listed(withoutBaseline)} to compare with; ${fix}.`);
  }
  if (stopped.length > 0) evidence.doubt("stale", `The baseline has ${listed(stopped)}, but the window has none.`);
  if (used.length + withoutBaseline.length === 0)
    evidence.doubt("no_data", "Nothing in the window is in scope to judge.");
}

/** The leader, if anything came half of the way to an incident. */
const nearMiss = ({ suspects, severity }: Brief) => (severity >= INCIDENT / 2 ? suspects[0] : undefined);

/** What "no incident" must not hide: a move short of one, and errors that the baseline has as well. */
function reservations(brief: Brief): string[] {
  const { observations, split } = brief;
  const first = nearMiss(brief);
  const errors = observations.activity.map((one) => ({ ...one, count: sum(one.errors.slice(split)) }));
  const worst = maxBy(errors, ({ count }) => count);
  const sentences: string[] = [];
  if (first) sentences.push(`Worth a look: in ${first.service}, ${first.findings[0].reason}.`);
  if (worst?.count) {
    const what = worst.signal === "logs" ? "error lines" : "failed spans";
    const share = percent(worst.count / sum(worst.records.slice(split)));
    sentences.push(`There are still errors, most in ${worst.service} (${what}: ${worst.count}, or ${share}).`);
  }
  return sentences;
}

function describeCalm({ used }: Coverage, brief: Brief, { evidence }: Context) {
  const isSure = evidence.status === "complete";
  const compared = `nothing in the ${listed(used)} is clearly worse than in the baseline`;
  const doubt = evidence.notes[0] ?? "";
  const unsure =
    used.length > 0 ? `Cannot tell: ${compared}, but that is not all of it. ${doubt}` : `Cannot tell. ${doubt}`;
  const verdict = [isSure ? `No incident found: ${compared}.` : unsure, ...reservations(brief)].join(" ");
  return { incident: isSure ? false : null, verdict };
}

export async function diagnose(args: BaselineArgs & { query?: string }, context: Context): Promise<Verdict> {
  const { clock, evidence } = context;
  const grid = gridOver(periodsOf(args, context));
  const { observations, isError } = await gather(context, grid, args.query);
  const [, given] = grid.periods;
  const judgement = judge(observations, given && grid.slots.findIndex(({ from }) => from >= given.from));
  const baseline = hullOf(grid.slots.slice(0, judgement.split));
  const window = given ?? { from: baseline.to, to: context.window.to };
  evidence.window = window;

  const coverage = coverageOf(observations, judgement.split);
  await context.judgeCoverage();
  doubtCoverage(coverage, context);
  const leader = judgement.severity >= INCIDENT ? judgement.suspects[0] : undefined;
  const firstError = leader && isError && (await findFirstError(context, observations, judgement.suspects, isError));
  const brief = { ...judgement, observations, firstError, clock };
  const found = leader && { incident: true, ...describeIncident(leader, window, brief) };
  const { incident, verdict } = found ?? describeCalm(coverage, brief, context);
  const doubtful = nearMiss(brief);
  if (incident === false && !given)
    evidence.note("The baseline is a guess, and may hold the trouble. If you know when it began, pass that as since.");
  const runbooks = found ? await skillsFor(context.config, [found.fault]) : [];
  const reading = runbooks.map(({ id }) => ({ tool: "read_skill", args: { skill_id: id }, why: "the runbook" }));
  return {
    incident,
    verdict,
    confidence: incident === null ? "low" : confidenceOf(judgement, observations),
    fault: found?.fault ?? null,
    onset: found?.onset ?? null,
    runbook: runbooks[0]?.id,
    candidates: candidatesOf(brief),
    timeline: found?.timeline ?? [],
    first_error: found?.first_error ?? null,
    trends: found?.trends ?? [],
    signals: { used: coverage.used, lacking: coverage.lacking },
    baseline: { from: clock.format(baseline.from), to: clock.format(baseline.to) },
    next: [...(found?.next ?? (doubtful ? nextCalls(doubtful, window, window, brief) : [])), ...reading],
  };
}
