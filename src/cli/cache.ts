import type { Command } from "commander";
import { clearCache, loadTranscriptIndex } from "../app.ts";
import { usingApp } from "./options.ts";

export function addCache(program: Command): void {
  program
    .command("cache")
    .description("manage the index of files and transcripts")
    .command("clear")
    .description("remove the index; it is built again when next needed")
    .action(() =>
      usingApp({}, [], async ({ config }) => {
        const { folder, bytes } = await clearCache(config);
        const freed = bytes + (await loadTranscriptIndex()).removeIndex(config);
        console.log(`Freed ${(freed / 1e6).toFixed(1)} MB in ${folder}.`);
      }),
    );
}
