import { and, equals, exists, not, or, type Predicate, words } from "../../../query/predicate.ts";
import type { Row } from "../../../query/records.ts";
import { UNNAMED } from "../../../query/records.ts";
import { hullOf } from "../../../query/window.ts";
import { mineTemplates } from "../../../stats/patterns/index.ts";
import type { Context } from "../../../tools/define.ts";
import { planChanges } from "../../changes/index.ts";
import { errorFilter } from "../../logs/index.ts";
import { planSurvey, type Survey } from "../../patterns/index.ts";
import { planTraceSample } from "../../traces/index.ts";
import type { Grid } from "../grid.ts";
import type { Complaint, Line } from "../observations.ts";
import { planActivity } from "./activity.ts";
import { sendTogether } from "./series.ts";

/** What marks a line without a level as a complaint, beside the words that mark it as an error. */
const TROUBLE = ["warn", "warning", "timeout", "timed out", "refused", "unable", "cannot", "denied", "killed"];
/** A process dies once, so such lines are read apart: a sample of all errors would miss them. */
const CRASH_WORDS = [
  "OutOfMemoryError",
  "out of memory",
  "OOMKilled",
  "oom",
  "panic",
  "segfault",
  "segmentation fault",
  "core dumped",
  "no space left",
];
/** The start of a line tells which statement wrote it; the rest is mostly data. */
const HEAD_CHARS = 80;

function complaintsOf({ patterns }: Survey, { slots }: Grid): Complaint[] {
  return patterns.flatMap(({ template, parts }) =>
    [...parts]
      .filter(([, { count }]) => count > 0)
      .map(([service, { example, buckets, errors }]) => ({
        service: service ?? UNNAMED,
        isError: errors > 0,
        counts: slots.map(({ from }) => buckets.get(from) ?? 0),
        template,
        example,
      })),
  );
}

function linesOf(rows: readonly Row<"logs">[]): Line[] {
  const templates = mineTemplates(rows.map(({ message }) => message.slice(0, HEAD_CHARS)));
  return rows.map((row, index) => ({
    time: row.timestamp,
    service: row.service ?? UNNAMED,
    trace: row.trace_id ?? "",
    span: row.span_id,
    pattern: templates[index]?.template ?? "",
    isError: row.level === "error" || row.level === "fatal",
  }));
}

export async function gatherLogs(context: Context, grid: Grid, where: Predicate, ids?: readonly string[]) {
  const { logs, config, evidence } = context;
  const fields = logs.available ? await logs.fields() : [];
  if (fields.length === 0) return undefined;
  const { periods, bucketMs } = grid;
  const window = hullOf(periods);
  const isError = await errorFilter(context, window);
  const isWarning = or(
    equals("level", "warn"),
    and(not(exists("level")), or(...TROUBLE.map((word) => words(word, "message")))),
  );
  const latencyField = config.investigation.latency_fields.find((wanted) => fields.some(({ name }) => name === wanted));

  const activity = planActivity("logs", grid, { where, isError, latencyField });
  const changes = await planChanges(logs, context, { window, where });
  const sampling = planTraceSample(logs, { periods, where, ids, budget: config.diagnosis.sample_records });
  const complaining = and(where, or(isError, isWarning));
  const isCrash = or(equals("level", "fatal"), ...CRASH_WORDS.map((word) => words(word, "message")));
  const patterns = await planSurvey(
    context,
    { where: complaining, isError, windows: periods, by: "service", bucketMs },
    [
      { where: and(isError, isCrash), ofErrors: true },
      { where: and(isError, not(isCrash)), ofErrors: true },
      { where: not(isError), ofErrors: false },
    ],
  );
  const answerTo = await sendTogether(logs, [activity, changes, sampling, patterns]);
  const [sample, mined] = await Promise.all([answerTo(sampling), answerTo(patterns)]);
  if (mined.sampled) {
    evidence.note(
      "Errors were counted in full, but by pattern only for the commonest in a sample of the newest lines.",
    );
  }
  if (sample.ids) {
    evidence.note(`Requests were followed through a sample of ${sample.rows.length} of ${sample.total} log lines.`);
  }
  return {
    activity: answerTo(activity),
    changes: answerTo(changes),
    complaints: complaintsOf(mined, grid),
    lines: linesOf(sample.rows),
    isError: and(where, isError),
  };
}
