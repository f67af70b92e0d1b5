import { parseDuration } from "../../query/duration.ts";
import { invalid } from "../../query/errors.ts";
import type { Window } from "../../query/plan.ts";
import type { Context } from "../../tools/define.ts";
import { lengthOf } from "./grid.ts";

export interface BaselineArgs {
  readonly baseline?: string;
  readonly baseline_from?: string;
  readonly baseline_to?: string;
}

/** The baseline and the window; or all of the data alone, when the caller placed neither. */
export function periodsOf(args: BaselineArgs, { window, wholeData, clock }: Context): Window[] {
  const length = args.baseline ? parseDuration(args.baseline) : undefined;
  const [start, end] = [args.baseline_from, args.baseline_to].map((text) => (text ? clock.parse(text) : undefined));
  if (wholeData && start !== undefined && start >= window.to)
    throw invalid("bad_window", `The baseline starts after the data ends (${clock.format(window.to)}); move it back.`);
  if (wholeData && length === undefined && end === undefined) return [{ ...window, from: start ?? window.from }];

  const to = end ?? (wholeData ? (start ?? window.from) + (length ?? 0) : window.from);
  const from = start ?? (wholeData && length === undefined ? window.from : to - (length ?? lengthOf(window)));
  const judged = wholeData ? { from: to, to: window.to } : window;
  if (from >= to)
    throw invalid("bad_window", "The baseline is empty: it must start before it ends, and before the window.");
  if (to > judged.from || judged.from >= judged.to) {
    const message = `The baseline ends at ${clock.format(to)}; it must end by the start of the window, and before the data does.`;
    throw invalid("bad_window", message);
  }
  return [{ from, to }, judged];
}
