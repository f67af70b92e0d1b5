const GROWTH_PERCENT = 40;
/** A changed flag voids the code that Node has compiled ahead, which start-up needs. */
const AFTER_MS = 5000;

/**
 * For a server that runs for days. With memory to spare V8 lets garbage reach several times the live heap, and DuckDB's
 * results and SQLite's rows, whose size it cannot see, are freed only with that garbage.
 */
export function collectSooner(): void {
  setTimeout(async () => {
    const { setFlagsFromString } = await import("node:v8");
    setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  }, AFTER_MS).unref();
}
