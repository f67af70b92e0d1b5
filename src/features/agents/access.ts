import type { Context } from "../../tools/define.ts";
import type { Activity, ActivityQuery } from "./model.ts";

/** Spread into the declaration of every tool that calls `readActivity`. */
export const AGENT_TOOL = { roles: ["claude"], needs: [], ownWindow: true, readsInstance: () => true } as const;

/** Reads every input that the caller may see. Gaps, and a window with nothing in it, also lower the call's status. */
export const readActivity = async (context: Context, query: ActivityQuery = {}): Promise<Activity> =>
  (await import("./read.ts")).read(context, query);
