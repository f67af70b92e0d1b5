import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve, sep } from "node:path";
import type { Context } from "../../../tools/define.ts";
import { AGENTS, type Agent } from "../model.ts";

export interface Transcript {
  readonly agent: Agent;
  /** The agent's folder. */
  readonly root: string;
  readonly path: string;
  readonly size: number;
  readonly modified: number;
}

const LAYOUTS = {
  "claude-code": {
    setting: "claude_folders",
    variable: "CLAUDE_CONFIG_DIR",
    homes: [".claude", ".config/claude"],
    parts: ["projects"],
  },
  codex: {
    setting: "codex_folders",
    variable: "CODEX_HOME",
    homes: [".codex"],
    parts: ["sessions", "archived_sessions"],
  },
} as const;
/** Deeper than either agent goes, and an end to a loop of links. */
const MOST_DEPTH = 7;
const NAME_CHARS = 18;

/** Why this caller may not read transcripts; undefined when it may. */
export function refusalOf({ config, caller, instance }: Context): string | undefined {
  const { transcripts } = config.agents;
  if (transcripts === false) return "agents.transcripts is false";
  if (instance === "demo") return "the demo holds only synthetic data";
  if (caller.instances) return "this caller is bound to certain instances";
  if (transcripts || caller.role === "claude" || caller.atTerminal) return undefined;
  return "that takes INQUEST_ROLE=claude or INQUEST_TRANSCRIPTS=1";
}

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "an error";

/** Gaps go into shared reports, and the name of a project's folder holds its owner's, so only its end is given. */
export const cannotRead = (path: string, error: unknown): string =>
  `Cannot read "…${basename(path).slice(-NAME_CHARS)}" among the transcripts (${codeOf(error)}); check its permissions.`;

function walk(folder: string, depth: number, found: Omit<Transcript, "agent" | "root">[], gaps: string[]): void {
  const attempt = (path: string, work: () => void) => {
    try {
      work();
    } catch (error) {
      if (codeOf(error) !== "ENOENT") gaps.push(cannotRead(path, error));
    }
  };
  attempt(folder, () => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const isTranscript = entry.name.endsWith(".jsonl");
      if (entry.isFile() && !isTranscript) continue;
      const path = folder + sep + entry.name;
      attempt(path, () => {
        const stats = entry.isDirectory() ? undefined : statSync(path);
        if (stats?.isFile() && isTranscript) found.push({ path, size: stats.size, modified: stats.mtimeMs });
        else if ((stats?.isDirectory() ?? true) && depth < MOST_DEPTH) walk(path, depth + 1, found, gaps);
      });
    }
  });
}

/** Every transcript of one agent, or of both. What could not be looked at is added to `gaps`. */
export function findTranscripts({ config }: Context, only: Agent | undefined, gaps: string[]): Transcript[] {
  return (only ? [only] : AGENTS).flatMap((agent) => {
    const { setting, variable, homes, parts } = LAYOUTS[agent];
    const named = config.agents[setting];
    const roots = new Set(named?.map((folder) => resolve(folder)) ?? homes.map((home) => join(homedir(), home)));
    return [...roots].flatMap((root) => {
      if (named && !existsSync(root)) gaps.push(`A folder that ${variable} or agents.${setting} names does not exist.`);
      const byName = new Map<string, Transcript>();
      for (const part of parts) {
        const found: Transcript[] = [];
        const top = join(root, part);
        walk(top, 0, found, gaps);
        for (const file of found) {
          const name = file.path.slice(top.length);
          if (!byName.has(name)) byName.set(name, { ...file, agent, root });
        }
      }
      return [...byName.values()];
    });
  });
}
