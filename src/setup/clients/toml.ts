import { parse, TomlError } from "smol-toml";
import { isTable, type Tree } from "../../config/tree.ts";
import { changedKeys, type Format, lineEndOf } from "./format.ts";

/** A header, a key with its value, a comment or an empty line. */
interface Statement {
  readonly text: string;
  readonly isHeader: boolean;
  /** What it sets, from the top of the file. */
  readonly path: readonly string[];
}

const OPTIONS = { integersAsBigInt: "asNeeded" } as const;

function attempt(text: string): Tree | undefined {
  try {
    return parse(text, OPTIONS);
  } catch {
    return undefined;
  }
}

const keysDown = (value: unknown): string[] =>
  isTable(value)
    ? Object.entries(value)
        .slice(0, 1)
        .flatMap(([key, child]) => [key, ...keysDown(child)])
    : [];

/** A statement ends at the first line where it parses, so text within a long string is never taken for a header. */
function* statementsOf(source: string): Generator<Statement> {
  let table: readonly string[] = [];
  let text = "";
  for (const line of source.split(/(?<=\n)/)) {
    const canEnd = text === "" || /"""|'''|[\]}]/.test(line);
    text += line;
    const tree = canEnd && attempt(text);
    if (!tree) continue;
    const [keys, isHeader] = [keysDown(tree), text.trimStart().startsWith("[")];
    if (isHeader) table = keys;
    yield { text, isHeader, path: isHeader || keys.length === 0 ? keys : [...table, ...keys] };
    text = "";
  }
}

/** The comments of a statement, each on a line of its own. */
const commentsOf = (text: string): string[] =>
  [...text.matchAll(/"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\])*"|'[^']*'|(#.*)/g)].flatMap(
    (match) => match[1] ?? [],
  );

const keyText = (key: string) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));
const assignment = (key: string, value: unknown) => `${keyText(key)} = ${inline(value)}`;

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isTable(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const pairs = Object.entries(value).map((pair) => assignment(...pair));
  return `{ ${pairs.join(", ")} }`;
}

const linesOf = (path: readonly string[], entry: Tree) => [
  `[${path.map(keyText).join(".")}]`,
  ...Object.entries(entry).map((pair) => assignment(...pair)),
];

export const toml: Format = {
  parse(text) {
    try {
      return parse(text, OPTIONS);
    } catch (error) {
      throw error instanceof TomlError ? new Error(`line ${error.line} is not valid TOML`) : error;
    }
  },

  edit(original, path, before, after) {
    const eol = lineEndOf(original);
    const joined = (lines: readonly string[]) => lines.map((line) => line + eol).join("");
    const source = original === "" || original.endsWith("\n") ? original : original + eol;
    const statements = [...statementsOf(source)];
    const isOurs = (statement: Statement) => path.every((key, depth) => statement.path[depth] === key);
    const header = statements.find((one) => one.isHeader && isOurs(one) && one.path.length === path.length);
    const changed = changedKeys(before, after);
    const assignments = changed.filter((key) => key in after).map((key) => assignment(key, after[key]));
    const edited = statements.map((statement) => {
      if (statement === header) return statement.text + joined(assignments);
      const isReplaced = isOurs(statement) && (!header || changed.includes(statement.path[path.length] ?? ""));
      return isReplaced ? joined(commentsOf(statement.text)) : statement.text;
    });
    return edited.join("") + (header ? "" : (source && eol) + joined(linesOf(path, after)));
  },

  show: (path, entry) => linesOf(path, entry).join("\n"),
};
