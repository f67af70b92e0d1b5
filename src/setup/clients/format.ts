import { isDeepStrictEqual } from "node:util";
import type { Tree } from "../../config/tree.ts";

/** How one kind of settings file is read and edited. A failure's message says what is wrong, and quotes nothing. */
export interface Format {
  parse(text: string): Tree;
  /** `text` with the table at `path` changed from `before` to `after`, and all else as it was. */
  edit(text: string, path: readonly string[], before: Tree, after: Tree): string;
  show(path: readonly string[], entry: Tree): string;
}

/** Parsers differ in the prototypes of their tables, which a clone drops. */
export const isSame = (a: unknown, b: unknown): boolean => isDeepStrictEqual(structuredClone(a), structuredClone(b));

export const changedKeys = (before: Tree, after: Tree): string[] =>
  Object.keys({ ...before, ...after }).filter((key) => !isSame(before[key], after[key]));

export const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
