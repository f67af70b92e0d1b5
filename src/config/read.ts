import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { parse, TomlError } from "smol-toml";
import type { Unsaved } from "./discover.ts";
import type { Environment } from "./environment.ts";
import { realPath, resolveFrom } from "./paths.ts";
import { mistake, type Tree } from "./tree.ts";

export interface ConfigFile {
  readonly path: string;
  readonly text: string;
  readonly tree: Tree;
}

const MAX_DEPTH = 8;
const MAX_BYTES = 2 ** 20;

const unfit = (path: string, namedBy: string) =>
  mistake(`The config file ${path} must be a plain file of at most 1 MB; check ${namedBy}.`);

export function readText(path: string, namedBy = "its permissions"): string {
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_BYTES) return new TextDecoder().decode(readFileSync(path));
  } catch {
    throw mistake(`Cannot read the config file ${path}; check ${namedBy}.`);
  }
  throw unfit(path, namedBy);
}

export function parseToml(path: string, text: string): ConfigFile {
  if (Buffer.byteLength(text) > MAX_BYTES) throw unfit(path, "what it holds");
  try {
    return { path, text, tree: parse(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's message goes on to quote the file, which may hold a secret.
    throw mistake(`${path}, line ${error.line}: ${error.message.split("\n")[0]}.`);
  }
}

/** A file and all that it includes, weakest first. A file included twice counts where it first appears. */
export function readWithIncludes(
  first: string,
  env: Environment,
  namedBy = "its permissions",
  draft?: Unsaved,
): ConfigFile[] {
  const files = new Map<string, ConfigFile>();
  function visit(path: string, by: string, chain: readonly string[]): void {
    const real = realPath(path);
    if (chain.includes(real)) throw mistake(`${by}: the files include each other: ${[...chain, real].join(" > ")}.`);
    if (chain.length > MAX_DEPTH) throw mistake(`${by}: includes are nested more than ${MAX_DEPTH} deep.`);
    if (files.has(real)) return;
    const file = parseToml(path, path === draft?.path ? draft.text : readText(path, by));
    for (const entry of [file.tree.include ?? []].flat()) {
      // Only TOML files, so that a file found in a repository cannot have any other one parsed.
      if (typeof entry !== "string" || !/\.toml$/i.test(entry)) {
        throw mistake(`${path}: include: expected the path of a .toml file, or a list of them.`);
      }
      visit(resolveFrom(dirname(path), entry, env), `include in ${path}`, [...chain, real]);
    }
    files.set(real, file);
  }
  visit(first, namedBy, []);
  return [...files.values()];
}
