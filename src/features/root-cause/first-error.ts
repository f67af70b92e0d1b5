import { and, equals, exists, not, type Predicate } from "../../query/predicate.ts";
import type { Row } from "../../query/records.ts";
import { UNNAMED } from "../../query/records.ts";
import { maxBy } from "../../stats/collections.ts";
import type { Context } from "../../tools/define.ts";
import { templateOf } from "../patterns/index.ts";
import { INCIDENT } from "./judge.ts";
import type { Observations } from "./observations.ts";
import type { Suspect } from "./rank.ts";

const LINES_READ = 50;

const inService = (service: string): Predicate =>
  service === UNNAMED ? not(exists("service")) : equals("service", service);

/** The first line of the incident's own kind of error, in the highest suspect that has one, past any everyday errors. */
export async function findFirstError(
  { logs }: Context,
  { slots }: Observations,
  suspects: readonly Suspect[],
  isError: Predicate,
): Promise<Row<"logs"> | undefined> {
  const finding = suspects
    .flatMap(({ findings }, place) =>
      findings.filter(({ shift }) => shift.strength >= (place === 0 ? INCIDENT / 2 : INCIDENT)),
    )
    .find(({ message }) => message !== undefined);
  if (!finding) return undefined;
  const window = { from: slots[finding.shift.start]?.from ?? 0, to: slots[finding.shift.end - 1]?.to ?? 0 };
  const rows = await logs.rows({ window, where: and(isError, inService(finding.service)), limit: LINES_READ });
  const wanted = new Set(templateOf(finding.message ?? "").split(" "));
  const likeness = ({ message }: Row<"logs">) => {
    const parts = templateOf(message).split(" ");
    return parts.filter((part) => wanted.has(part)).length / Math.max(parts.length, wanted.size);
  };
  // Any line that is mostly alike will do, and then the oldest wins.
  return maxBy(rows, (row) => Math.min(0.6, likeness(row)));
}
