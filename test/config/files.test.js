import { join } from "node:path";
import { expect, test } from "vitest";
import { selectInstance } from "../../src/config/select.ts";
import { machine, names, ORG } from "./support.js";

const instance = (name) => `[instances.${name}]\nurl = "https://${name}.test"\n`;

test.each([
  [["repo/src/.graylog-mcp.toml", "repo/inquest.toml"]],
  [["repo/inquest.toml", "repo/.graylog-mcp.toml", "home/.config/inquest/config.toml"]],
  [["home/.config/inquest/config.toml", "home/.config/graylog-mcp/config.toml"]],
  [["home/.config/graylog-mcp/config.toml", "inquest.toml"]],
])("of %j the first is taken", (paths) => {
  const { load, root } = machine(Object.fromEntries(paths.map((path) => [path, ""])));
  expect(load().file).toBe(join(root, paths[0]));
});

test("a named file wins, and without a working folder nothing is searched for", () => {
  const { load } = machine({
    "repo/inquest.toml": instance("a"),
    "b.toml": instance("b"),
    "home/c.toml": instance("c"),
  });
  expect(names(load({ GRAYLOG_MCP_CONFIG: "../../b.toml" }))).toEqual(["b"]);
  expect(names(load({ INQUEST_CONFIG: "../../b.toml" }, { file: "~/c.toml" }))).toEqual(["c"]);
  expect(load({}, { cwd: undefined }).file).toBeUndefined();
});

test("every table of graylog-mcp is accepted", () => {
  const toml = `default_instance = "prod"
    instances.prod = { url = "https://g.test/api", auth = "basic", username = "ann", password_env = "GRAYLOG_PW", verify_tls = true, timeout = 10, message_api = "views", aggregation_api = "scripting", group_fields = { logger = "log" } }
    investigation = { error_query = "level:<=3", message_lookup_range = "7d", group_fields = { exception = "ex" } }
    limits = { max_output_chars = 24000, sample_concurrency = 4, scan_concurrency = 8 }
    redaction = { packs = ["vn"], vn_cmnd = false, allow = [], exclude_fields = [] }
    stacktrace = { max_frames = 4 }
    presets.p = { description = "d", tool = "scan", args = { range = "1h" } }
    focus = { service = "api", streams = ["MDM"], field = "application" }
    scan = { disable = ["auth_failures"] }
    http = { host = "127.0.0.1", port = 8000, path = "/mcp", auth_token_env = "GRAYLOG_MCP_HTTP_TOKEN" }`;
  const config = machine({ "repo/.graylog-mcp.toml": toml }).load({
    GRAYLOG_PW: "pw",
    GRAYLOG_PW_URL: "https://g.test",
  });
  expect(config.warnings).toEqual([]);
  const prod = selectInstance(config);
  expect(prod.sources.logs.connection().credentials).toEqual({ kind: "basic", username: "ann", password: "pw" });
  expect(prod.config.investigation.group_fields).toEqual({ exception: "ex", logger: "log" });
});

test("an included file lies beneath, with paths relative to itself", () => {
  const { load, root } = machine({
    "repo/inquest.toml": 'include = ["conf/a.toml", "conf/b.toml"]\ninstances.x.description = "top"',
    "repo/conf/a.toml": 'include = "base.toml"\ntimezone = "Europe/Oslo"',
    "repo/conf/b.toml": 'include = "base.toml"',
    "repo/conf/base.toml": 'timezone = "Asia/Tokyo"\ninstances.x = { description = "base", paths = ["logs"] }',
  });
  expect(selectInstance(load())).toMatchObject({
    description: "top",
    config: { timezone: "Europe/Oslo" },
    sources: { logs: { keys: { paths: [join(root, "repo/conf/logs")] } } },
  });
});

const chain = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`repo/${n}.toml`, `include = "${n + 1}.toml"`]));

test.each([
  [{ "repo/0.toml": 'include = "inquest.toml"' }, /include each other/],
  [chain, /more than 8 deep/],
  [{}, /0\.toml; check include in .*inquest\.toml/],
  [{ "repo/0.toml": 'include = "notes.txt"' }, /0\.toml: include: .*\.toml file/],
  [{ "repo/0.toml": "limits.max_limt = 1" }, /0\.toml: unknown key "limits.max_limt"/],
  [{ "repo/0.toml": "#".repeat(2 ** 20 + 1) }, /at most 1 MB/],
])("a bad include is named (%#)", (files, message) => {
  expect(machine({ "repo/inquest.toml": 'include = "0.toml"\nlimits.max_groups = 5', ...files }).load).toThrow(message);
});

const remote = (url) => `[remote "fork"]\n\turl = https://git.test/other/x\n[remote "origin"]\r\n\turl = ${url}\r\n`;
const personal = { "home/.config/inquest/config.toml": ORG };

test.each([
  ["git@git.test:acme/payment-api.git", "payment"],
  ["https://ann:pw@git.test/ACME/payment-api/", "payment"],
  ["ssh://git@git.test:2222/acme/payment-api.git", "payment"],
  ["https://git.test/not-acme/payment-api", undefined],
])("a clone of %s belongs to %s", (url, group) => {
  const { load, root } = machine({ ...personal, "repo/.git/config": remote(url) });
  expect(load().repository).toEqual({ name: "payment-api", folder: join(root, "repo"), group });
  expect(load().instances).toHaveLength(group ? 2 : 4);
});

test("a work tree has the remote of its main clone, and a variable widens the scope", () => {
  const { load, root } = machine({
    ...personal,
    "repo/.git/config": remote("git@git.test:acme/payment-api"),
    "repo/.git/worktrees/w/commondir": "../..\n",
    "w/.git": "gitdir: ../repo/.git/worktrees/w\n",
  });
  const cwd = join(root, "w");
  expect(() => selectInstance(load({}, { cwd }), "erp")).toThrow(/repository payment-api/);
  const wide = load({ GRAYLOG_MCP_GROUPS: "*" }, { cwd });
  expect(["erp", "prod"].map((name) => selectInstance(wide, name).name)).toEqual(["erp/uat", "payment/prod"]);
});

test("a listed folder needs no git", () => {
  const { load, root } = machine({ "org/org.toml": ORG, "erp-checkout/a/b": "", "erp-checkout-2/b": "" });
  const from = (folder) => load({}, { cwd: join(root, folder), file: join(root, "org/org.toml") });
  expect(from("erp-checkout/a")).toMatchObject({ repository: { name: "erp-checkout" }, scope: { groups: ["erp"] } });
  expect(from("erp-checkout-2").scope).toBeUndefined();
});
