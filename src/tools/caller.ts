import type { Config } from "../config/schema.ts";

/** Who is calling, and what they may use. A role or tier that is absent is the server's. */
export interface Caller extends Partial<Pick<Config, "role" | "tier">> {
  /** For the audit record. */
  readonly name: string;
  /** The only instances that exist for this caller; all of them when absent. */
  readonly instances?: readonly string[];
  /** Its role and tier only take away from what the server offers, even where the server leaves them unset. */
  readonly onlyNarrows?: boolean;
  /** The owner of this machine's account, typing a command. Never a client. */
  readonly atTerminal?: boolean;
}
