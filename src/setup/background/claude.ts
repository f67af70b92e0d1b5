import { existsSync } from "node:fs";
import { repositoryRoot } from "../../config/repository.ts";
import { type Installed, installClient, listClients } from "../clients/index.ts";
import type { Machine } from "../places.ts";
import { connectionTo } from "./record.ts";

/** Points Claude Code at the background server in every project, if this user has ever run it. */
export function connectClaude(machine: Machine, cwd: string): Installed[] {
  const options = { ...machine, ...connectionTo(machine.env), projectDir: repositoryRoot(cwd) ?? cwd };
  const [project, user] = ["project", "user"].map((wanted) =>
    listClients(options).find(({ client, scope }) => client === "claude-code" && scope === wanted),
  );
  if (!user || !existsSync(user.file)) return [];
  // A project's own entry would win. It is overridden privately, unless it chooses its own data.
  const scopes =
    project?.connected === "stdio" && !project.choosesData ? (["user", "local"] as const) : (["user"] as const);
  return scopes.map((scope) => installClient("claude-code", { ...options, scope }));
}
