import type { Tool } from "../../tools/define.ts";
import { traceAnalyze } from "./analyze.ts";
import { traceFindErrors } from "./errors.ts";
import { serviceMap } from "./map.ts";
import { traceFindSlow } from "./slow.ts";

export { deepestFailure, forestOf } from "./forest.ts";
export { hasRecords, onePerTrace, readTraces, serviceArg, serviceFilter } from "./read.ts";
export { planTraceSample } from "./sample.ts";
export { linkSpans } from "./tree.ts";
export { type Visit, visitsOf } from "./visits.ts";

export const traceTools: readonly Tool[] = [traceFindSlow, traceFindErrors, traceAnalyze, serviceMap];
