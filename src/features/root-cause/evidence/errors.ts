import { sum } from "simple-statistics";
import { findRateShift } from "../../../stats/rate-shift.ts";
import { type Finding, moved, percent, quoted, rateMoved, type Scene, sustained } from "../finding.ts";
import { lengthOf } from "../grid.ts";
import type { Activity, Complaint } from "../observations.ts";

const WARNING_WEIGHT = 0.5;
const CRASH = /out ?of ?memory|\boom[- ]?kill|\bpanic:|segfault|segmentation fault|core dumped|no space left/i;
const SLOW = /\bslow/i;
const CRASH_STRENGTH = 3;

/**
 * What errors are counted against: the service's other records, so that a surge with a steady share of errors is no
 * rise; but never fewer than usual, so that errors do not seem to grow just because the rest has stopped.
 */
function exposureOf({ records, errors }: Activity, { slots, split, activity }: Scene): number[] {
  const sound = records.map((all, slot) => all - (errors[slot] ?? 0));
  const first = slots.findIndex((_, slot) => activity.some((other) => other.records[slot]));
  const lengths = slots.map((slot, index) => (index < first ? 0 : lengthOf(slot)));
  const usual = Math.max(1, sum(sound.slice(0, split))) / Math.max(1, sum(lengths.slice(0, split)));
  return sound.map((count, slot) => Math.max(count, usual * (lengths[slot] ?? 0)));
}

function rise(hits: readonly number[], exposure: readonly number[], scene: Scene) {
  const { slots, split } = scene;
  const shift = sustained(findRateShift({ hits, exposure }, split), scene);
  if (!shift) return undefined;
  const perMinute = (start: number, end: number) =>
    (60_000 * sum(hits.slice(start, end))) / sum(slots.slice(start, end).map(lengthOf));
  const rates = { before: perMinute(0, split), after: perMinute(shift.start, shift.end) };
  return { shift, rates, values: hits.map((_, slot) => perMinute(slot, slot + 1)) };
}

function totalFinding(activity: Activity, exposure: readonly number[], scene: Scene): Finding[] {
  const { service, signal, errors, records } = activity;
  const found = rise(errors, exposure, scene);
  if (!found) return [];
  const { shift, rates, values } = found;
  const share = (start: number, end: number) =>
    sum(errors.slice(start, end)) / Math.max(1, sum(records.slice(start, end)));
  const shares = { before: share(0, scene.split), after: share(shift.start, shift.end) };
  const [measure, reason] =
    signal === "logs"
      ? ["errors a minute", `errors ${rateMoved(rates)}`]
      : ["failed spans a minute", `failed spans ${moved(shares, percent)}`];
  return [{ service, fault: "errors", echoes: "callees", strength: shift.strength, shift, reason, measure, values }];
}

function patternFinding(complaint: Complaint, exposure: readonly number[], scene: Scene): Finding[] {
  const { service, isError, counts, template, example } = complaint;
  const found = rise(counts, exposure, scene);
  if (!found) return [];
  const { shift, rates, values } = found;
  const what = isError ? "error" : "warning";
  const isShort = example.message.length <= 80 && !example.message.includes("\n");
  const text = isShort && example.message !== template ? `like ${quoted(example.message)}` : quoted(template);
  const isNew = rates.before === 0;
  const reason = isNew
    ? `new ${what} ${text}, ${shift.hits === 1 ? "once" : `${shift.hits} times`}`
    : `${what} ${text} ${rateMoved(rates)}`;
  const common = {
    service,
    shift,
    reason,
    measure: `${isNew ? "new" : "growing"} ${what}s a minute`,
    values,
    message: example.message,
  };
  // A process dies once, so no count would ever make it convincing.
  if (isNew && (example.level === "fatal" || (isError && CRASH.test(example.message)))) {
    const strength = Math.max(CRASH_STRENGTH, shift.strength);
    return [{ ...common, fault: "crash", strength, shift: { ...shift, strength } }];
  }
  const fault = !isError && SLOW.test(template) ? "latency" : "errors";
  return [{ ...common, fault, echoes: "callees", strength: shift.strength * (isError ? 1 : WARNING_WEIGHT) }];
}

/** Errors in all and by pattern, discounted where they also come and go in the baseline. */
export function errorFindings(scene: Scene): Finding[] {
  return scene.activity.flatMap((activity) => {
    const exposure = exposureOf(activity, scene);
    const own =
      activity.signal === "logs" ? scene.complaints.filter(({ service }) => service === activity.service) : [];
    return [
      ...own.flatMap((complaint) => patternFinding(complaint, exposure, scene)),
      ...totalFinding(activity, exposure, scene),
    ];
  });
}
