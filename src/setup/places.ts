import { join } from "node:path";
import type { Environment } from "../config/environment.ts";
import { homeOf, resolveFrom } from "../config/paths.ts";

export interface Machine {
  readonly env: Environment;
  /** By default the one that this runs on. */
  readonly platform?: NodeJS.Platform;
}

/** Where the platform's programs keep a user's settings. */
export function settingsFolder({ env, platform = process.platform }: Machine): string {
  if (platform === "win32") return env.APPDATA || join(homeOf(env), "AppData", "Roaming");
  if (platform === "darwin") return join(homeOf(env), "Library", "Application Support");
  return env.XDG_CONFIG_HOME || join(homeOf(env), ".config");
}

/** A path from the command line, as it must be written for a program that starts in another folder. */
export const resolveTyped = (path: string, env: Environment): string => resolveFrom(process.cwd(), path, env);
