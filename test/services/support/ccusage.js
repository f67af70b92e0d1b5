import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const VERSION = "20.0.24";

/** Node's arguments for ccusage's offline report. The package is installed on first use and kept for later runs. */
export function ccusageReport() {
  const prefix = join(tmpdir(), "inquest-services", `ccusage-${VERSION}`);
  const finished = join(prefix, "installed");
  if (!existsSync(finished)) {
    const flags = ["--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "--silent"];
    execFileSync("npm", ["install", ...flags, `ccusage@${VERSION}`], { stdio: "inherit" });
    writeFileSync(finished, "");
  }
  return [join(prefix, "node_modules", "ccusage", "src", "cli.js"), "claude", "daily", "--offline", "--json"];
}
