import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { edited } from "../../src/setup/toml/edit.ts";

const FILE = `# Ours

# Production
[instances.prod]   # keep
  url = "https://a.test"  # the balancer
  fields = { service = "app", host = "pod" }
  logs.index = "logs-*"

[groups.pay]
repos = [
  "a",  # first
  # the worker
  "b"   # second
]

[[redaction.patterns]]
name = "n"
`;

test.each([
  ["a value", ["instances", "prod", "url"], "x", '"https://a.test"', '"x"'],
  ["a new key", ["instances", "prod", "timeout"], 5, '"logs-*"\n', '"logs-*"\n  timeout = 5\n'],
  ["a dotted key", ["instances", "prod", "logs", "timeout"], 5, '"logs-*"\n', '"logs-*"\n  logs.timeout = 5\n'],
  ["an inline key", ["instances", "prod", "fields", "level"], "l", '"pod" }', '"pod", level = "l" }'],
  ["an inline removal", ["instances", "prod", "fields", "host"], undefined, ', host = "pod"', ""],
  ["a top key", ["timezone"], "UTC", "# Production", 'timezone = "UTC"\n\n# Production'],
  ["a longer list", ["groups", "pay", "repos"], ["a", "b", "c"], '"b"   # second\n', '"b",   # second\n  "c"\n'],
  ["a shorter list", ["groups", "pay", "repos"], ["b"], '  "a",  # first\n', ""],
  ["a new table", ["instances", "a/b"], { url: "u" }, '"logs-*"\n', '"logs-*"\n\n[instances."a/b"]\nurl = "u"\n'],
  ["a removed table", ["redaction"], undefined, '\n[[redaction.patterns]]\nname = "n"\n', ""],
])("%s changes nothing else, with either line ending", (_name, path, value, before, after) => {
  const expected = FILE.replace(before, after);
  const windows = (text) => text.replaceAll("\n", "\r\n");
  expect(edited(FILE, [[path, value]])).toBe(expected);
  expect(edited(windows(FILE), [[path, value]])).toBe(windows(expected));
});

const leaves = (tree, path = []) =>
  Object.entries(tree).flatMap(([key, value]) =>
    typeof value === "object" && !Array.isArray(value) ? leaves(value, [...path, key]) : [[[...path, key], value]],
  );
const sorted = (pairs) => pairs.map((pair) => JSON.stringify(pair)).sort();
const within = (path, start) => start.every((key, at) => path[at] === key);

test("any run of edits gives the values asked for", () => {
  const path = fc.array(fc.constantFrom("a", "b", 'c."d'), { minLength: 1, maxLength: 4 });
  const value = fc.oneof(fc.constant(undefined), fc.string({ unit: "binary" }), fc.array(fc.nat(3), { maxLength: 4 }));
  const start = fc.constantFrom(
    "",
    "a.b.a = 1 # c\nb = { a = { b = [\n1, 2 # c\n, 3,\n] }, b.a = 2 }",
    "[a.b.a]\nb = [\n 1,\n 2\n]\n[a]\na.a = 1\n[b]",
    "a = [\n1, 2]\nb = {}",
  );
  fc.assert(
    fc.property(start, fc.array(fc.tuple(path, value), { maxLength: 5 }), (text, edits) => {
      const expected = edits.reduce(
        (held, [at, put]) => [
          ...held.filter(([other]) => !within(other, at) && !(put !== undefined && within(at, other))),
          ...(put === undefined ? [] : [[at, put]]),
        ],
        leaves(parse(text)),
      );
      expect(sorted(leaves(parse(edited(text, edits))))).toEqual(sorted(expected));
    }),
    { seed: 8, numRuns: 400 },
  );
});
