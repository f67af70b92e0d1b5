import { expect, test } from "vitest";
import { isAllowed } from "../../scripts/check-imports.mjs";

test.each([
  ["features/logs/search.ts", "tools/define.ts", true],
  ["features/logs/search.ts", "features/patterns/index.ts", true],
  ["sources/files/index.ts", "store/engine.ts", true],
  ["features/logs/search.ts", "tools/run.ts", false],
  ["features/logs/search.ts", "features/patterns/mine.ts", false],
  ["features/logs/search.ts", "sources/files/index.ts", false],
  ["sources/files/index.ts", "sources/graylog/index.ts", false],
  ["config/kinds.ts", "sources/index.ts", true],
  ["config/load.ts", "sources/index.ts", false],
  ["query/plan.ts", "config/schema.ts", false],
  ["cli/call.ts", "features/logs/index.ts", false],
  ["unlisted/file.ts", "query/plan.ts", false],
])("%s importing %s: %s", (from, to, allowed) => {
  expect(isAllowed(from, to)).toBe(allowed);
});
