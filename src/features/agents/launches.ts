import { sep } from "node:path";
import { DAY_MS } from "../../query/duration.ts";
import { storedState } from "../../state/index.ts";
import type { Context } from "../../tools/define.ts";
import type { Work } from "./model.ts";
import type { Loaded } from "./transcripts/load.ts";

interface Launch {
  readonly started: number;
  readonly ended: number;
  readonly folder: string;
  readonly work: string;
}

/** The work of each conversation that began during a launch, in its folder. Launches that disagree give none. */
export async function launchedWork({ config }: Context, files: readonly Loaded[]): Promise<Map<string, Work>> {
  const state = files.length > 0 ? await storedState(config) : undefined;
  // A launcher that was killed never wrote its end.
  const sql = "SELECT started, coalesce(ended, started + ?) AS ended, folder, work FROM agent_launches";
  const launches = state?.all<Launch>(sql, DAY_MS) ?? [];
  const places = launches.length > 0 ? files.flatMap(({ digest }) => digest.places) : [];
  const firsts = new Map(places.sort((a, b) => b.since - a.since).map((place) => [place.session, place]));
  const found = new Map<string, Work>();
  for (const [session, { since, cwd = "" }] of firsts) {
    const during = launches.filter(
      ({ started, ended, folder }) => started <= since && since <= ended && (cwd + sep).startsWith(folder + sep),
    );
    const [work, other] = new Set(during.map((launch) => launch.work));
    if (work && !other) found.set(session, JSON.parse(work));
  }
  return found;
}
