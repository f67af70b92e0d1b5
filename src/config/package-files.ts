import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const load = createRequire(import.meta.url);
const manifest = load.resolve("inquest-mcp/package.json");

export const VERSION = (load(manifest) as { version: string }).version;

/** The path of a file shipped in the package, such as `packageFile("dist", "inquest.js")`. */
export const packageFile = (...parts: string[]): string => join(dirname(manifest), ...parts);

/** The text of a file under content/. */
export const readContent = (...parts: string[]): string => readFileSync(packageFile("content", ...parts), "utf8");
