import type { Row } from "../../query/records.ts";
import { maxBy } from "../../stats/collections.ts";
import type { ScanFinding } from "./result.ts";

type Figures = Omit<ScanFinding, "rule" | "severity" | "sample">;

export type Outcome =
  | { readonly kind: "fired"; readonly figures: Figures; readonly examples: readonly Row<"logs">[] }
  | { readonly kind: "quiet"; readonly seen: string; readonly note?: string }
  /** `isGap`: the rule applies to this data, so without it there is no all-clear. */
  | { readonly kind: "skipped"; readonly reason: string; readonly isGap: boolean };

/** Reads a rule's answers, once the batches have been sent. */
export type Judge = () => Outcome | Promise<Outcome>;

export const fired = (figures: Figures, examples: readonly Row<"logs">[] = []): Outcome => ({
  kind: "fired",
  figures,
  examples,
});
export const quiet = (seen: string, note?: string): Outcome => ({ kind: "quiet", seen, note });
export const unchecked = (reason: string): Outcome => ({ kind: "skipped", reason, isGap: true });
export const inapplicable = (reason: string): Outcome => ({ kind: "skipped", reason, isGap: false });

export const NO_BASELINE = unchecked("too little data in the baseline or the window to compare them");

const sizeOf = (outcome: Outcome) =>
  outcome.kind === "fired" ? (outcome.figures.count ?? outcome.figures.top?.length ?? 0) : 0;

/** The largest that fired. Otherwise the last, unless an earlier one could not be checked. */
export const worstOf = (outcomes: readonly Outcome[]): Outcome =>
  maxBy(outcomes.filter(({ kind }) => kind === "fired").reverse(), sizeOf) ??
  outcomes.find((outcome) => outcome.kind === "skipped" && outcome !== NO_BASELINE) ??
  outcomes.at(-1) ??
  NO_BASELINE;

const TOP = 3;

export const topOf = (lines: readonly string[]): string[] =>
  lines.length > TOP + 1 ? [...lines.slice(0, TOP), `${lines.length - TOP} more`] : [...lines];

export const rounded = (value: number): number => (value >= 100 ? Math.round(value) : Number(value.toPrecision(2)));
