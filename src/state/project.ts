import { realPath } from "../config/paths.ts";
import type { Config } from "../config/schema.ts";

const projects = new Map<string, string>();

/** The key of what belongs to a config file, by whichever link that is opened; empty with no file. */
export function projectOf({ file }: Config): string {
  if (!file) return "";
  const project = projects.get(file) ?? realPath(file);
  projects.set(file, project);
  return project;
}
