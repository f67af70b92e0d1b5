import { sum } from "simple-statistics";
import type { Clock } from "../../query/clock.ts";
import { formatDuration } from "../../query/duration.ts";
import type { Window } from "../../query/plan.ts";
import type { Row } from "../../query/records.ts";
import { UNNAMED } from "../../query/records.ts";
import { groupBy } from "../../stats/collections.ts";
import { INCIDENT, type Judgement } from "./judge.ts";
import { nextCalls } from "./next.ts";
import type { Observations } from "./observations.ts";
import type { Suspect } from "./rank.ts";
import { trendOf } from "./trend.ts";
import type { Candidate, Fault, Moment } from "./verdict.ts";

/** A judgement with what is needed to put it into words. */
export interface Brief extends Judgement {
  readonly observations: Observations;
  readonly firstError: Row<"logs"> | undefined;
  readonly clock: Clock;
}

const MOST_CANDIDATES = 5;
const MOST_CHANGES = 4;
const MESSAGE_CHARS = 240;

const FAULTS: Readonly<Record<Fault, string>> = {
  errors: "It began to fail",
  latency: "It slowed down",
  network: "Its network slowed down",
  cpu: "Its CPU use jumped",
  memory: "Its memory use grew",
  disk: "Its disk use jumped",
  saturation: "It began to run out of capacity",
  crash: "It crashed",
  broken_path: "Its requests began to end early",
  silence: "It went silent",
  unknown: "It left its usual range",
};

/** Those clearly out of their normal range, and always the leader. */
const affected = ({ suspects }: Brief) =>
  suspects
    .filter(({ findings }, place) => place === 0 || findings.some(({ shift }) => shift.strength >= INCIDENT))
    .slice(0, MOST_CANDIDATES);

/** Onsets are known to the slot. The first error marks the moment for all whose trouble began in its slot, or next to it. */
function onsetOf({ start }: Suspect, { observations: { slots }, firstError }: Brief): number {
  const { from = 0, to = 0 } = slots[start] ?? {};
  const isExact =
    firstError &&
    firstError.timestamp >= (slots[start - 1]?.from ?? from) &&
    firstError.timestamp < (slots[start + 1]?.to ?? to);
  return isExact ? firstError.timestamp : Math.max(from, Math.min(Math.ceil(from / 1000) * 1000, to));
}

function changeClause(suspect: Suspect, brief: Brief): string[] {
  if (!suspect.change) return [];
  const lead = Math.round((onsetOf(suspect, brief) - suspect.change.time) / 1000) * 1000;
  return [`${lead > 0 ? `${formatDuration(lead)} after` : "just as"} it ${suspect.change.what}`];
}

/** The strongest finding of each kind, less those that are faint beside the first. */
function mainFindings({ findings }: Suspect) {
  const kinds = groupBy(findings, ({ fault, message }) => `${fault} ${message === undefined}`);
  return [...kinds.values()].flatMap(([best]) => (best && best.strength >= findings[0].strength / 5 ? best : []));
}

export function candidatesOf(brief: Brief): Candidate[] {
  const total = Math.max(INCIDENT, sum(brief.suspects.map(({ score }) => score)));
  return brief.suspects.slice(0, MOST_CANDIDATES).map((suspect, place) => ({
    service: suspect.service,
    score: Number((suspect.score / total).toFixed(2)),
    reasons: [
      ...mainFindings(suspect)
        .slice(0, [4, 2][place] ?? 1)
        .map(({ reason }) => reason),
      ...changeClause(suspect, brief).map((clause) => `this began ${clause}`),
      ...(suspect.follows ? [`probably a result of the trouble in ${suspect.follows}`] : []),
    ],
  }));
}

function timelineOf(brief: Brief): Moment[] {
  const suspects = affected(brief);
  const involved = new Set(suspects.map(({ service }) => service));
  const changes = brief.observations.changes
    .map(({ time, service, what }) => ({ time, service: service ?? UNNAMED, kind: "change" as const, what }))
    .sort((a, b) => Number(involved.has(b.service)) - Number(involved.has(a.service)) || b.time - a.time);
  const onsets = suspects.map((suspect) => ({
    time: onsetOf(suspect, brief),
    service: suspect.service,
    kind: "onset" as const,
    what: FAULTS[suspect.findings[0].fault].replace(/^Its? /, ""),
  }));
  return [...changes.slice(0, MOST_CHANGES), ...onsets]
    .sort((a, b) => a.time - b.time)
    .map((moment) => ({ ...moment, time: brief.clock.format(moment.time) }));
}

/** The parts of a verdict that only an incident has. */
export function describeIncident(leader: Suspect, window: Window, brief: Brief) {
  const { observations, split, firstError, clock } = brief;
  const [{ fault, reason }] = leader.findings;
  const onset = onsetOf(leader, brief);
  const others = affected(brief).slice(1, 4);
  const earlier = affected(brief).find((other) => onsetOf(other, brief) < onset);
  const when = [
    `${leader.start === split ? "by" : "at"} ${clock.format(onset - (onset % 1000))}`,
    ...changeClause(leader, brief),
  ].join(", ");
  const strongest = affected(brief).map(({ findings }) => findings[0]);
  // A slow link is a finding of both its ends, with one series.
  const series = [...groupBy(strongest, (one) => (one.fault === "network" ? `${one.values}` : one.service)).values()];
  const sentences = [
    ...(leader.service === UNNAMED ? [] : [`Most likely origin: ${leader.service}.`]),
    `${leader.service === UNNAMED ? "Something is wrong. " : ""}${FAULTS[fault]} ${when}: ${reason}.`,
    ...(others.length > 0 ? [`Also affected: ${others.map(({ service }) => service).join(", ")}.`] : []),
    ...(earlier ? [`${earlier.service} showed trouble earlier but has less evidence of its own; check it too.`] : []),
  ];
  return {
    verdict: sentences.join(" "),
    fault,
    onset: clock.format(onset),
    timeline: timelineOf(brief),
    first_error: firstError
      ? {
          time: clock.format(firstError.timestamp),
          service: firstError.service ?? UNNAMED,
          message: (firstError.message.split("\n", 1)[0] ?? "").slice(0, MESSAGE_CHARS),
          ref: firstError.ref,
        }
      : null,
    trends: series.slice(0, 3).map(([finding]) => trendOf(finding, observations.slots, split, clock)),
    next: nextCalls(leader, { from: onset, to: window.to }, window, brief),
  };
}
