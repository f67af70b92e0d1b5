import { afterAll, beforeAll, expect, test } from "vitest";
import { jsonLines, writeFiles } from "../support/doors.js";
import { serveHttp } from "../support/http-door.js";

const token = "a-static-token-for-tests";
let server;
beforeAll(async () => {
  const data = writeFiles({ "app.jsonl": jsonLines([{ timestamp: "2025-01-01T00:00:00Z", message: "started" }]) });
  server = await serveHttp(["--data", data], { env: { INQUEST_HTTP_TOKEN: token } });
});
afterAll(() => server.stop());

test.each([2025, 2026])("a client of the %i era gets an answer", async (era) => {
  const { call, close } = await server.connect({ token, era });
  expect((await call("count_logs")).data.count).toBe(1);
  await close();
});
