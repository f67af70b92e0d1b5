import { InquestError } from "../../query/errors.ts";
import type { Context } from "../../tools/define.ts";
import type { Activity, ActivityQuery } from "./model.ts";

export async function read(_context: Context, _query: ActivityQuery): Promise<Activity> {
  throw new InquestError("config", "no_source", "No input of agent activity can be read yet.");
}
