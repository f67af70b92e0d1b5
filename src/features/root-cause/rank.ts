import { median, sum } from "simple-statistics";
import { UNNAMED } from "../../query/records.ts";
import { groupBy, maxBy } from "../../stats/collections.ts";
import type { Change } from "../changes/index.ts";
import type { Reaches } from "./call-graph.ts";
import type { Finding, Scene } from "./finding.ts";

export interface Suspect {
  readonly service: string;
  readonly score: number;
  /** Strongest first, with their strengths as they count for the score. */
  readonly findings: readonly [Finding, ...Finding[]];
  /** The slot in which its trouble began. */
  readonly start: number;
  readonly change?: Change;
  /** The neighbour whose trouble explains some of its own. */
  readonly follows?: string;
}

/** What is left of a finding that a neighbour's trouble explains. */
const ECHO = 0.25;
/** What each further kind of fault adds, beside the one before it: they are seldom independent. */
const FURTHER = 0.5;
const CHANGE_BOOST = 1.5;
const CHANGE_LEAD_MS = 30 * 60_000;

function scoreOf(findings: readonly Finding[]): number {
  const byFault = [...groupBy(findings, ({ fault }) => fault).values()];
  const strengths = byFault.map((same) => Math.max(...same.map(({ strength }) => strength))).sort((a, b) => b - a);
  return sum(strengths.map((strength, place) => strength * FURTHER ** place));
}

/** The troubled neighbour, in the direction that the finding echoes, which had begun by the time that it ended. */
function explanationOf(finding: Finding, all: readonly Finding[], reaches: Reaches): string | undefined {
  const { service, echoes, strength, shift } = finding;
  if (!echoes) return undefined;
  const explains = (other: Finding) =>
    other.strength > strength / 2 &&
    other.shift.start < shift.end &&
    (echoes === "callees"
      ? other.echoes !== "callers" && reaches(service, other.service)
      : other.echoes !== "callees" && reaches(other.service, service));
  return all.find(explains)?.service;
}

function changeBefore(service: string, start: number, { changes, slots }: Scene): Change | undefined {
  const { from = 0, to = 0 } = slots[start] ?? {};
  const recent = changes.filter(
    (change) => (change.service ?? UNNAMED) === service && change.time < to && change.time > from - CHANGE_LEAD_MS,
  );
  return maxBy(recent, ({ kind, time }) => (kind === "version" ? 2 : 1) * time);
}

/** The share of the window by which an echo trails the first trouble. Without traces, the later is more likely an effect. */
function lateness(
  { echoes, strength, shift }: Finding,
  all: readonly Finding[],
  { visits, slots, split }: Scene,
): number {
  if (echoes !== "callees" || visits.length > 0) return 0;
  const rivals = all.filter((other) => other.strength > strength / 2 && other.shift.end > shift.start);
  const first = rivals.reduce((earliest, other) => Math.min(earliest, other.shift.start), shift.start);
  return (shift.start - first) / (slots.length - split);
}

/** Services by how well their own trouble accounts for everybody's. `findings` come strongest first. */
export function rank(findings: readonly Finding[], scene: Scene, reaches: Reaches): Suspect[] {
  const suspects = [...groupBy(findings, ({ service }) => service)].map(([service, own]): Suspect => {
    const causes = own.map((finding) => explanationOf(finding, findings, reaches));
    const weightOf = (finding: Finding, at: number) =>
      causes[at] === undefined ? 1 - lateness(finding, findings, scene) : ECHO;
    const counted = own
      .map((finding, at) => ({ ...finding, strength: weightOf(finding, at) * finding.strength }))
      .sort((a, b) => b.strength - a.strength) as [Finding, ...Finding[]];
    const clear = counted.filter(({ strength }) => strength >= counted[0].strength / 2);
    const start = Math.floor(median(clear.map(({ shift }) => shift.start)));
    const change = changeBefore(service, start, scene);
    const score = scoreOf(counted) * (change ? CHANGE_BOOST : 1);
    return { service, score, findings: counted, start, change, follows: causes[0] };
  });
  return suspects.sort((a, b) => b.score - a.score || a.start - b.start);
}
