import type { Command } from "commander";
import { withDataOptions } from "./options.ts";

export function addDetect(program: Command): void {
  withDataOptions(program.command("detect"))
    .description("suggest field settings from a sample of the logs")
    .option("--instance <name>", "a configured environment, such as prod or payment/prod")
    .option("--range <time>", "how far back to sample (default: 24h, or all of the files)")
    .option("--apply", "write the suggestions to the config file")
    .option("--json", "print them as JSON")
    .action(async (options) => (await import("./setup/detect.ts")).detect(options));
}
