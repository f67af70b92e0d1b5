import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { JsonSchema } from "../src/tools/arguments.ts";

export interface ListedTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonSchema;
  readonly annotations: { readonly readOnlyHint: boolean };
}

export interface Session {
  readonly version: string;
  readonly timezone: string;
  readonly instances: readonly string[];
  readonly tools: readonly ListedTool[];
  /** Why the config does not load. */
  readonly problem?: string;
  /** Call it after the config has changed. */
  reload(): void;
}

export const SessionContext = createContext<Session>({
  version: "",
  timezone: "UTC",
  instances: [],
  tools: [],
  reload() {},
});

export const useSession = (): Session => useContext(SessionContext);
