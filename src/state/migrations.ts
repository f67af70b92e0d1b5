import { AGENT_TABLES } from "./tables/agents.ts";
import { AUTH_TABLES } from "./tables/auth.ts";
import { COST_TABLES } from "./tables/cost.ts";
import { DRIFT_TABLES } from "./tables/drift.ts";
import { LEARNING_TABLES } from "./tables/learning.ts";
import { MONITOR_TABLES } from "./tables/monitors.ts";

/**
 * Item n brings a database from format version n to n + 1, in one transaction.
 * An item that has been released never changes: a later change is a new item.
 */
export const MIGRATIONS: readonly (readonly string[])[] = [
  [
    // Version 1: each area's CREATE statements.
    AGENT_TABLES,
    AUTH_TABLES,
    MONITOR_TABLES,
    LEARNING_TABLES,
    COST_TABLES,
    DRIFT_TABLES,
  ],
];
