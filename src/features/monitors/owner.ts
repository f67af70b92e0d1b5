import type { Config } from "../../config/schema.ts";
import type { Caller } from "../../tools/define.ts";

/** Monitors belong to a config file, whose instances and connections they name. */
export const projectOf = ({ file }: Config): string => file ?? "";

/** The rights with which a monitor runs later: its author's, but never those of a person at a terminal. */
export function ownerOf({ name, role, tier, instances, atTerminal }: Caller): Caller {
  return atTerminal && !role && !tier ? OPERATOR : { name, role, tier, instances };
}

export const OPERATOR: Caller = { name: "operator", tier: "deep" };

/** A caller that is bound to instances sees only what cannot have read any other. */
export const maySee = ({ instances: allowed }: Caller, { instances: used }: Caller): boolean =>
  !allowed || (used?.every((name) => allowed.includes(name)) ?? false);
