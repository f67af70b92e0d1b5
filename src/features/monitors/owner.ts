import type { Config } from "../../config/schema.ts";
import type { Caller } from "../../tools/define.ts";

/**
 * The rights with which a monitor runs later: its author's, but never those of a person at a terminal.
 * The watcher may not have the limits of the server on which it was saved, so "all" is stored as what it meant there.
 */
export function ownerOf({ name, role, tier, instances, atTerminal, onlyNarrows }: Caller, server: Config): Caller {
  if (atTerminal && !role && !tier) return OPERATOR;
  const isCapped = role === "all" && (server.role || onlyNarrows);
  return isCapped ? { name, role: server.role, tier: "deep", instances } : { name, role, tier, instances };
}

export const OPERATOR: Caller = { name: "operator", tier: "deep" };

/** A caller that is bound to instances sees only what cannot have read any other. */
export const maySee = ({ instances: allowed }: Caller, { instances: used }: Caller): boolean =>
  !allowed || (used?.every((name) => allowed.includes(name)) ?? false);
