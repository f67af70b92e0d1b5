// Loading the app takes longer than any one of these suites, so they share a test file.
import { describe } from "vitest";

const suites = import.meta.glob(["./*.suite.js", "../cost/*.suite.js"]);
for (const [path, load] of Object.entries(suites)) describe(path, () => load().then(() => {}));
