import type { Command } from "commander";
import { withConfigOption } from "./options.ts";

const load = () => import("./setup/repo.ts");

export function addRepo(program: Command): void {
  const repo = withConfigOption(program.command("repo")).description("tie repositories to groups and services");
  repo
    .command("list", { isDefault: true })
    .description("list each group's repositories")
    .action(async () => (await load()).list(repo.opts()));
  repo
    .command("add")
    .description("add a repository to a group, and set it up for that group and Claude Code")
    .argument("<group>")
    .argument("[repo]", "a folder or a git remote", ".")
    .option("--no-setup", "only list it; write nothing in the repository")
    .action(async (group, entry, options) => (await load()).add(group, entry, { ...repo.opts(), ...options }));
  repo
    .command("remove")
    .description("take a repository off a group's list")
    .argument("<group>")
    .argument("<repo>")
    .action(async (group, entry) => (await load()).remove(group, entry, repo.opts()));
  repo
    .command("focus")
    .description("choose the service that log tools search in this repository")
    .argument("<service>", "a name, several with commas, off for all, or auto to guess it again")
    .option("--streams <names...>", "the Graylog streams to search")
    .action(async (service, options) => (await load()).focus(service, { ...repo.opts(), ...options }));
}
