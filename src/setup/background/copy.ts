import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../../config/environment.ts";
import { isInside } from "../../config/paths.ts";
import { type CommandLine, run } from "./programs.ts";
import { backgroundFolder, failure } from "./record.ts";

const PREFIX = "copy-";
const INSTALL_SECONDS = 900;

/** On Windows `npm` is a .cmd file, and a shell would read the source as commands. */
const npm = (): CommandLine =>
  process.platform === "win32"
    ? [process.execPath, join(dirname(process.execPath), "node_modules", "npm", "bin", "npm-cli.js")]
    : ["npm"];

/** Installs Inquest into a new folder, beside the copy that may be running, and gives its script. */
export async function installCopy(from: string, env: Environment): Promise<string> {
  mkdirSync(backgroundFolder(env), { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(backgroundFolder(env), PREFIX));
  const flags = ["--prefix", folder, "--global=false", "--install-links", "--no-audit", "--no-fund"];
  console.error("inquest: installing with npm, which can take a few minutes.");
  await run([...npm(), "install", ...flags, "--", from], env, INSTALL_SECONDS);
  const script = join(folder, "node_modules", "inquest-mcp", "dist", "inquest.js");
  if (!existsSync(script)) throw failure("What npm installed is not Inquest; check --from.");
  return script;
}

export function removeCopies(env: Environment, butFor: string | undefined): void {
  const folder = backgroundFolder(env);
  const copies = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(PREFIX)) : [];
  for (const copy of copies.map((name) => join(folder, name))) {
    if (!butFor || !isInside(copy, butFor)) rmSync(copy, { recursive: true, force: true, maxRetries: 5 });
  }
}
