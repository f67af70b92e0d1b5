import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createEngine } from "../../src/store/engine.ts";
import { confinementFaults } from "../../src/store/native/confine.ts";
import { cached, newCall, T0 } from "../store/files.js";
import { useSql } from "./sql-support.js";

const { folder, home, native, run, rows, validate } = useSql();

describe("analytic queries", () => {
  test.each([
    [
      "SELECT level, count(*) FROM logs GROUP BY 1 ORDER BY 1; -- done",
      [
        ["error", 20],
        ["info", 180],
      ],
    ],
    [
      "SELECT sum(size), median(size) FROM Logs WHERE message ILIKE '%EVENT%' AND message <> '; COPY'",
      [[19_900, 99.5]],
    ],
    [
      "SELECT size - lag(size) OVER (PARTITION BY service ORDER BY timestamp) FROM logs QUALIFY row_number() OVER (ORDER BY size) = 9",
      [[2]],
    ],
    [
      "SELECT l.message, s.duration_ms, m.value FROM logs l JOIN spans s USING (trace_id) JOIN metrics m ON m.service = s.service",
      [["event 0", 250, 0.5]],
    ],
    [
      "WITH logs AS (FROM logs WHERE level = 'error') SELECT count(*) FROM logs UNION ALL SELECT count(*) FROM spans ORDER BY 1",
      [[1], [20]],
    ],
    ["WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 4) SELECT sum(i) FROM n", [[10]]],
    [
      "SELECT time_bucket(INTERVAL 1 MINUTE, max(timestamp)), max(timestamp) - min(timestamp), min(timestamp)::TIMESTAMPTZ FROM logs",
      [["2026-03-02T00:03:00.000Z", "00:03:19", "2026-03-02T00:00:00.000Z"]],
    ],
    [
      `SELECT "it's.rare", rest, size, attributes ->> 'Size', attributes ->> 'attributes', attributes -> 'size' FROM logs WHERE "it's.rare"`,
      [[true, "a", 150, "b", "c", "150"]],
    ],
    [
      "PIVOT (SELECT level, service FROM logs) ON level IN ('error') USING count(*) ORDER BY service",
      [
        ["api", 0],
        ["db", 20],
      ],
    ],
    [
      "SELECT 9007199254740993, 1.5, [1::BIGINT], unnest([NULL]), lpad('a', 2, '0'), nullif(1, 2), date('2026-01-02'), if(1e999 > 1, 1, 0)",
      [["9007199254740993", 1.5, [1], null, "0a", 1, "2026-01-02", 1]],
    ],
  ])("%s", async (text, expected) => expect(await rows(text)).toEqual(expected));

  test("see only the window", async () => {
    const narrow = { window: { from: T0 + 10_000, to: T0 + 20_000 } };
    expect(await rows("SELECT min(size), max(size) FROM logs", narrow)).toEqual([[10, 19]]);
    const { value, notes } = await run("FROM logs", { window: { from: 0, to: 1 } });
    expect([value[0].rows, notes]).toEqual([[], ["The view logs has no records in this window."]]);
  });

  test("the listed columns are those of the views", async () => {
    for (const { name, columns } of (await native.tables(newCall())).value) {
      expect((await rows(`DESCRIBE ${name}`)).map(([name, type]) => ({ name, type }))).toEqual(columns);
    }
  });
});

describe("confinement", () => {
  const [input, output] = [join(folder, "app.jsonl"), join(folder, "written")];

  test.each([
    "",
    "COPY logs TO 'OUT'",
    "COPY (SELECT 1) TO 'OUT'",
    "ATTACH 'OUT'",
    "EXPORT DATABASE 'OUT'",
    "PRAGMA database_list",
    "SET threads = 1",
    "INSTALL 'OUT'",
    "LOAD 'OUT'",
    "CALL enable_logging()",
    "CREATE TABLE t AS FROM logs",
    "EXPLAIN ANALYZE FROM logs",
    "SHOW ALL TABLES",
    "DESCRIBE",
    "DESCRIBE 'IN'",
    "DESCRIBE duckdb_views",
    "SUMMARIZE FROM 'IN'",
    "SELECT 1; SELECT 2",
    "SELECT 1; COPY logs TO 'OUT'",
    "SELECT 1\0; COPY logs TO 'OUT'",
    "FROM 'IN'",
    'FROM "IN"',
    "FROM logs.csv",
    "FROM read_text('IN')",
    "FROM logs, glob('IN')",
    "FROM logs l JOIN LATERAL (FROM read_json('IN')) ON true",
    "FROM query('FROM duckdb_views')",
    "FROM enable_logging()",
    "FROM information_schema.views",
    "SELECT (SELECT max(sql) FROM sqlite_master) FROM logs",
    "FROM logs ORDER BY (FROM duckdb_settings() LIMIT 1)",
    "FROM logs LIMIT (SELECT count(*) FROM 'IN')",
    "SELECT * REPLACE ((FROM 'IN') AS message) FROM logs",
    "PIVOT 'IN' ON a IN (1)",
    "FROM logs UNION ALL BY NAME FROM duckdb_views",
    "WITH logs AS (FROM 'IN') FROM logs",
    "WITH duckdb_views AS (FROM duckdb_views) FROM duckdb_views",
    `FROM (WITH "IN" AS (SELECT 1) SELECT 1), "IN"`,
    "WITH gone AS (DELETE FROM logs RETURNING *) FROM gone",
    "SELECT current_setting('temp_directory')",
    `SELECT system.main."CURRENT_SETTING"('temp_directory')`,
    "SELECT ('temp_directory').current_setting()",
    "SELECT [current_setting(x) FOR x IN ['temp_directory']]",
    "SELECT 1::DECIMAL(length(current_setting('temp_directory')), 0)",
    "SELECT getenv('HOME')",
    "SELECT pg_get_viewdef(1)",
    "SELECT get_block_size('memory')",
    "SELECT json_serialize_plan('FROM logs')",
    "SELECT sleep_ms(1)",
    "SELECT repeat('x', 10)",
    "SELECT lpad('x', size::INT, 'x') FROM logs",
    "SELECT $1",
    `SELECT ${"(".repeat(5000)}1`,
    `SELECT '${"x".repeat(50_000)}'`,
  ])("refuses case %#", async (form) => {
    const text = form.replace(/(?<=['"])IN(?=['"])/g, input).replace("OUT", output);
    expect((await validate(text, false)).errors, text).not.toEqual([]);
    await expect(run(text)).rejects.toMatchObject({ component: "validation", code: "invalid_query" });
    expect(existsSync(output)).toBe(false);
  });

  test("no CTE can take the name of one of DuckDB's own views", async () => {
    const engine = createEngine(folder, 128);
    const own = "SELECT DISTINCT view_name FROM duckdb_views() WHERE schema_name <> 'information_schema'";
    const names = (await engine.all(own, newCall().abort)).flat();
    await engine.close();
    expect(names).toContain("sqlite_master");
    for (const name of names) {
      const cte = { statements: [{ node: { cte_map: { map: [{ key: name }] } } }] };
      expect(confinementFaults("", cte, {}), name).toEqual([expect.stringContaining("name of a CTE")]);
    }
  });

  test.each([
    "SELECT *, hex(l::VARCHAR).unhex().decode() FROM logs l",
    "SELECT COLUMNS('.*') FROM logs",
    "SELECT concat_ws(',', *COLUMNS(*)) FROM logs",
    "SELECT to_json(s), to_json(m) FROM spans s, metrics m",
    "SELECT json_keys(attributes), attributes ->> ('api' || '_key') FROM logs",
    "FROM logs t(a, b, c, d, e, f, g, h, i)",
    "UNPIVOT (SELECT COLUMNS(*)::VARCHAR FROM logs LIMIT 1 OFFSET 150) ON COLUMNS(*)",
    "SUMMARIZE logs",
  ])("%s shows nothing sensitive", async (text) => {
    const { value } = await run(text);
    expect(value[0].rows.length).toBeGreaterThan(0);
    expect(JSON.stringify(value)).not.toMatch(/hunter2|password|api_key|parquet/);
  });

  test.each([
    ["SELECT password AS p FROM logs", "sensitive field"],
    ["SELECT l.api_key FROM logs l", "sensitive field"],
    ["SELECT attributes ->> 'api_key' FROM logs", "sensitive field"],
    ["SELECT COLUMNS('pass.*') FROM logs", "No matching columns"],
    ["SELECT (1, 2)", "Name the parts"],
    ["SELECT filename FROM logs", "not found"],
    ["SELECT l::VARCHAR::INT FROM logs l", "Could not convert"],
    ["SELECT 'No space left'::INT", "Could not convert"],
  ])("%s fails without a secret or a path", async (text, cause) => {
    const { message } = await run(text).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).not.toMatch(/hunter2|inquest-sql-/);
  });

  test("a damaged cache is rebuilt", async () => {
    for (const segment of cached(home, "segments")) writeFileSync(segment, "damaged beyond reading");
    expect(await rows("SELECT count(message) FROM logs")).toEqual([[200]]);
  });
});
