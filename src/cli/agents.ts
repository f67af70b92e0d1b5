import type { Command } from "commander";

export function addAgents(program: Command): void {
  program.command("agents").description("what coding agents did, and what it cost");
}
