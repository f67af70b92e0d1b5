import { expect, inject, onTestFinished, test } from "vitest";
import { saveDraft } from "../../src/setup/draft.ts";
import { withEnvironment } from "../../src/setup/environments.ts";
import { detectSettings } from "../../src/setup/examine.ts";
import { withSuggestions } from "../../src/setup/settings.ts";
import { project } from "../setup/support.js";
import { loadGraylogIndex, startGraylog, TOKEN } from "./support/graylog/index.js";

const opensearch = inject("opensearch");

test("what detect suggests for Graylog turns a degraded doctor into a pass", async () => {
  const index = "graylog_setup";
  const records = Array.from({ length: 200 }, (_, at) => ({
    timestamp: Date.now() - at * 1000,
    host: "node-1",
    message: "paid",
    attributes: {
      svc_name: at % 2 ? "cart" : "pay",
      prio: at % 20 ? 6 : 3,
      error_class_name: at % 20 ? undefined : "CardError",
    },
  }));
  await loadGraylogIndex(opensearch, index, records);
  const { url, close } = await startGraylog({ opensearch, index });
  onTestFinished(close);
  const here = project();
  await saveDraft(withEnvironment(here.draft(), { name: "prod", type: "graylog", url, secret: TOKEN }));
  expect((await here.doctor()).status).toBe("degraded");

  const found = await detectSettings(here.draft(), "prod");
  expect(Object.fromEntries(found.suggestions.map(({ setting, value }) => [setting, value]))).toEqual({
    service_fields: ["svc_name", "service", "source"],
    "group_fields.exception": "error_class_name",
    error_query: "prio:<=3",
  });
  await saveDraft(withSuggestions(here.draft(), found));
  const report = await here.doctor();
  expect([report.status, report.of("errors").detail]).toEqual(["pass", "error_query matches 10 of 200 lines"]);
  expect(report.checks.map(({ check }) => check)).toEqual(expect.arrayContaining(["streams", "lookup", "logs"]));
});
