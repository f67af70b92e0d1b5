import { join } from "node:path";
import { z } from "zod";
import type { Environment } from "../../config/environment.ts";
import { readPrivate, writePrivate } from "../../config/private-file.ts";
import { backgroundFolder } from "./record.ts";

const fileOf = (env: Environment) => join(backgroundFolder(env), "watched.json");

/** The folders of the repository configs whose alerts are watched from start-up. */
export const watchedFolders = (env: Environment): string[] =>
  readPrivate(fileOf(env), z.object({ folder: z.string() })).map(({ folder }) => folder);

export function setWatched(env: Environment, folder: string, isWatched: boolean): void {
  const folders = watchedFolders(env);
  if (folders.includes(folder) === isWatched) return;
  const kept = isWatched ? [...folders, folder] : folders.filter((other) => other !== folder);
  writePrivate(
    fileOf(env),
    kept.map((each) => ({ folder: each })),
  );
}
