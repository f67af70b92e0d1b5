import type { Config } from "../../../config/schema.ts";
import { type State, storedState } from "../../../state/index.ts";
import type { Subject } from "../subject.ts";

interface Known extends Subject {
  readonly waiting: "new" | "drift" | null;
  readonly shape: string | null;
  readonly shape_time: number;
}

/** The latest to appear come first. */
export const baselineOf = (state: State | undefined, instance: string): Known[] =>
  state?.all<Known>("SELECT * FROM known_sources WHERE instance = ? ORDER BY first_seen DESC, name", instance) ?? [];

/** The services that detect_new_sources has recorded on an instance. */
export async function knownServices({ config, instance }: { config: Config; instance: string }): Promise<Set<string>> {
  const known = baselineOf(await storedState(config), instance);
  return new Set(known.flatMap(({ kind, name }) => (kind === "service" ? name : [])));
}
