import { applyEdits, findNodeAtLocation, modify, type ParseError, parse, parseTree, visit } from "jsonc-parser";
import { isTable, type Tree } from "../../config/tree.ts";
import { changedKeys, type Format, lineEndOf } from "./format.ts";

function commentsIn(text: string): string[] {
  const comments: string[] = [];
  visit(text, { onComment: (offset, length) => void comments.push(text.slice(offset, offset + length)) });
  return comments;
}

/** The library drops the comments in and beside a value that it replaces. They go to the top of the entry. */
function withCommentsOf(original: string, edited: string, path: readonly string[], indent: string): string {
  const kept = new Set(commentsIn(edited));
  const lost = commentsIn(original).filter((comment) => !kept.has(comment));
  const root = parseTree(edited);
  const entry = root && findNodeAtLocation(root, [...path]);
  if (!entry || lost.length === 0) return edited;
  const lineEnd = lineEndOf(original);
  const lines = lost.map((comment) => lineEnd + indent.repeat(path.length + 1) + comment).join("");
  const rest = edited.slice(entry.offset + 1);
  return edited.slice(0, entry.offset + 1) + lines + (rest.startsWith(lineEnd) ? "" : lineEnd) + rest;
}

export const json: Format = {
  parse(text) {
    const errors: ParseError[] = [];
    const tree: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
    if (!isTable(tree)) throw new Error("it is not a JSON object");
    return tree;
  },

  edit(original, path, before, after) {
    const [indent = "  "] = /^[ \t]+(?=")/m.exec(original) ?? [];
    const eol = lineEndOf(original);
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol };
    let text = parseTree(original) ? original : `${original}${original.trim() && eol}{}${eol}`;
    function update(at: readonly string[], from: Tree, to: Tree): void {
      for (const key of changedKeys(from, to)) {
        const [old, value] = [from[key], to[key]];
        if (isTable(old) && isTable(value)) update([...at, key], old, value);
        else text = applyEdits(text, modify(text, [...at, key], value, { formattingOptions }));
      }
    }
    update(path, before, after);
    return withCommentsOf(original, text, path, indent);
  },

  show: (path, entry) =>
    JSON.stringify(
      path.reduceRight((value, key) => ({ [key]: value }), entry),
      null,
      2,
    ),
};
