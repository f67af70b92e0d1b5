import { type State, storedState } from "../../../state/index.ts";
import type { Context } from "../../../tools/define.ts";
import { homeOf } from "../home.ts";
import type { Subject } from "../subject.ts";

interface Known extends Subject {
  readonly first_seen: number;
  readonly waiting: "new" | "drift" | null;
  readonly shape: string | null;
  readonly shape_time: number;
}

/** The latest to appear come first. */
export const baselineOf = (state: State | undefined, home: string): Known[] =>
  state?.all<Known>("SELECT * FROM known_sources WHERE home = ? ORDER BY first_seen DESC, name", home) ?? [];

/** The services that the baseline knows from before the window. One that a worker has just taken in is still news. */
export async function knownServices(context: Context): Promise<Set<string>> {
  const known = baselineOf(await storedState(context.config), homeOf(context));
  return new Set(
    known.flatMap(({ kind, name, first_seen }) => (kind === "service" && first_seen < context.window.from ? name : [])),
  );
}
