import { groupBy, maxBy } from "../../../stats/collections.ts";
import type { Context } from "../../../tools/define.ts";
import type { Activity, ToolCall } from "../model.ts";
import { hasFailed, ranked, type Session, sessionsOf, share, sumOf, threadsOf } from "./sessions.ts";
import { targetOf } from "./words.ts";

const VERDICTS = ["likely-looping", "some-repetition", "cannot-tell", "healthy"] as const;
const LOOPING = { retries: 3, rounds: 5, ratio: 0.7, calls: 10 };
const REPEATING = { retries: 2, rounds: 3, ratio: 0.4, calls: 5 };
const LONGEST_CYCLE = 4;
/** Asking again is what these are for. */
const POLLS = /^(?:BashOutput|TaskOutput|TaskList|TodoRead|Monitor|wait|wait_agent|write_stdin)$/;
const EDITS = /^(?:Edit|MultiEdit|Write|NotebookEdit|apply_patch)$/;

/** The calls that repeat an earlier one with no new edit since, and those of them that failed both times. */
function repeatsIn(thread: readonly ToolCall[]) {
  const edits = new Set<string | undefined>();
  const latest = new Map<string | undefined, ToolCall>();
  const repeats: ToolCall[] = [];
  const retries: ToolCall[] = [];
  for (const call of thread) {
    const before = latest.get(call.signature);
    if (before) repeats.push(call);
    if (before && hasFailed(before) && hasFailed(call)) retries.push(call);
    // Running the tests again after a change is work, not a loop.
    if (EDITS.test(call.tool) && !hasFailed(call) && !edits.has(call.signature)) {
      edits.add(call.signature);
      latest.clear();
    }
    latest.set(call.signature, call);
  }
  return { repeats, retries };
}

/** The most times in a row that one call, or one short cycle of calls, was made. */
function roundsIn(thread: readonly ToolCall[]): number {
  let most = Math.min(1, thread.length);
  for (let period = 1; period <= LONGEST_CYCLE; period++) {
    let run = 0;
    for (const [index, call] of thread.entries()) {
      run = call.signature === thread[index - period]?.signature ? run + 1 : 0;
      most = Math.max(most, 1 + Math.floor(run / period));
    }
  }
  return most;
}

const commonest = (calls: readonly ToolCall[]) =>
  maxBy(groupBy(calls, (call) => call.signature).values(), (same) => same.length);

export function loopsIn({ tools }: Pick<Session, "tools">) {
  const compared = tools.filter(({ tool, signature }) => signature && !POLLS.test(tool));
  const threads = threadsOf(compared).map((thread) => ({ ...repeatsIn(thread), rounds: roundsIn(thread) }));
  const ratio = share(
    sumOf(threads, ({ repeats }) => repeats.length),
    compared.length,
  );
  const rounds = maxBy(threads, (thread) => thread.rounds)?.rounds ?? 0;
  const retried = commonest(threads.flatMap(({ retries }) => retries));
  const retries = retried?.length ?? 0;
  const reaches = (limits: typeof LOOPING) =>
    retries >= limits.retries || rounds >= limits.rounds || (ratio >= limits.ratio && compared.length >= limits.calls);
  const isBlind =
    tools.length >= REPEATING.rounds && tools.filter(({ signature }) => !signature).length > tools.length / 2;
  const verdict = VERDICTS[[reaches(LOOPING), reaches(REPEATING), isBlind, true].indexOf(true)] ?? "healthy";
  const top = retries >= REPEATING.retries ? retried : commonest(threads.flatMap(({ repeats }) => repeats));
  return { verdict, ratio, rounds, retries, top: top?.[0] };
}

export function loopCheck(activity: Activity, { limit }: { limit: number }, context: Context) {
  const judged = sessionsOf(activity).map((session) => ({ session, ...loopsIn(session) }));
  judged.sort((a, b) => b.retries + b.rounds - (a.retries + a.rounds));
  const { verdicts, sessions } = ranked(judged, VERDICTS, limit, context);
  if (verdicts["cannot-tell"]) {
    const fix = "Claude Code sends them with OTEL_LOG_TOOL_DETAILS=1";
    context.evidence.doubt(
      "partial",
      `Sessions whose events show no tool arguments to compare: ${verdicts["cannot-tell"]}. ${fix}.`,
    );
  }
  return {
    verdicts,
    sessions: sessions.map(({ session, verdict, ratio, rounds, retries, top }) => ({
      session: session.id,
      verdict,
      tool_calls: session.tools.length,
      repetition_ratio: ratio,
      error_retries: retries,
      rounds_in_a_row: rounds,
      top_repeated: top && [top.tool, targetOf(top, context.mask)].join(" ").trim(),
      times: top && session.tools.filter(({ signature }) => signature === top.signature).length,
    })),
  };
}
