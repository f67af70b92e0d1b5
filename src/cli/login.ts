import type { Command } from "commander";
import { withConfigOption } from "./options.ts";

const load = () => import("./setup/login.ts");

export function addLogin(program: Command): void {
  withConfigOption(program.command("login"))
    .description("test a token or password, and save it outside the config")
    .argument("[instances...]", "default: those that lack a secret. Piped input gives one secret a line")
    .option("--no-test", "save without testing")
    .action(async (names, options) => (await load()).login(names, options));
  withConfigOption(program.command("logout"))
    .description("forget saved tokens and passwords")
    .argument("[instances...]", "default: all of this config")
    .action(async (names, options) => (await load()).logout(names, options));
}
