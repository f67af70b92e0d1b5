import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, vi } from "vitest";

// Each test file gets a home of its own, so nothing of the machine's user is read or written.
const home = mkdtempSync(join(tmpdir(), "inquest-test-"));
process.env.HOME = home;
process.env.USERPROFILE = home;
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

// The next file runs in the same process.
afterAll(() => void vi.useRealTimers().restoreAllMocks());

fc.configureGlobal({ seed: 20_260_302 });
