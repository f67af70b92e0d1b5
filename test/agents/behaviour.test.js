import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { tierOf } from "../../src/features/agents/behaviour/fit.ts";
import { loopsIn } from "../../src/features/agents/behaviour/loops.ts";
import { conversation, forwardedLogs, nativeEvents, otlpLogs } from "../support/transcripts.js";
import { bash, edit, readFile, userWith, using } from "./support.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const session = (name, tools, rest) => conversation({ session: name, steps: using(tools), ...rest });
const verdictsOf = ({ data }) => Object.fromEntries(data.sessions.map(({ session, verdict }) => [session, verdict]));

const retrying = session(
  "retrying",
  times(4, () => bash("npm install", true)),
  { model: "claude-haiku-4-5" },
);
const sessions = [
  retrying,
  session(
    "oscillating",
    times(5, () => [edit("/a.js", "x"), edit("/a.js", "y")]),
  ),
  session(
    "fixing",
    times(8, (n) => [edit("/a.js", `try ${n}`), bash("npm test", n < 7)]),
  ),
  session(
    "rereading",
    times(3, () => readFile("/a.js")),
  ),
  session(
    "recovering",
    times(3, (n) => [bash(`cat ${n}`, true), bash(`cat ${n}.js`)]),
  ),
  session(
    "flailing",
    times(4, (n) => bash(`make ${n}`, true)),
  ),
  session(
    "polling",
    times(12, () => ({ name: "BashOutput", input: { id: "1" } })),
  ),
  session("trivial", [readFile("/a.js")], { model: "claude-opus-5" }),
];
const LOOPS = {
  retrying: "likely-looping",
  oscillating: "likely-looping",
  rereading: "some-repetition",
  flailing: "likely-looping",
  recovering: "healthy",
  fixing: "healthy",
  polling: "healthy",
  trivial: "healthy",
};

describe("claude_loop_check", () => {
  test.each([
    ["transcripts", sessions, undefined],
    ["native events", [], nativeEvents(sessions)],
    ["forwarded logs", [], forwardedLogs(sessions)],
  ])("tells loops from work, in %s", async (_name, transcribed, logs) => {
    const answer = await userWith(transcribed, { logs }).call("claude_loop_check");
    expect(verdictsOf(answer)).toEqual(LOOPS);
    const row = answer.data.sessions.find(({ session }) => session === "retrying");
    expect(row).toMatchObject({
      oscillations: 1,
      error_retries: 3,
      repetition_ratio: 0.75,
      times: 4,
    });
    expect(row.top_repeated).toContain("npm install");
  });

  test.each([
    ["abcdab", "healthy"],
    ["abcab", "some-repetition"],
    ["ababcdef", "some-repetition"],
    ["ababacdefg", "likely-looping"],
    ["abcabcadefgh", "likely-looping"],
  ])("the calls %s are %s", (letters, verdict) => {
    const tools = [...letters].map((signature) => ({ tool: "Bash", signature, outcome: "ok" }));
    expect(loopsIn({ tools }).verdict).toBe(verdict);
  });

  test("finds a loop behind thousands of other events, and counts the sessions it does not list", async () => {
    const busy = conversation({
      session: "busy",
      steps: times(7, (step) => ({ tools: times(300, (n) => readFile(`/${step}/${n}.js`)) })),
    });
    const { data } = await userWith([busy, retrying]).call("claude_loop_check", { limit: 1 });
    expect(data).toMatchObject({ verdicts: { "likely-looping": 1, healthy: 1 }, sessions: [{ session: "retrying" }] });
  });

  test("does not call a session healthy when its arguments are hidden", async () => {
    const result = (n) => [
      Date.now() - 9000 + n,
      "",
      { "event.name": "tool_result", "session.id": "s", tool_name: "Bash" },
    ];
    const answer = await userWith([], {
      logs: otlpLogs(
        "claude-code",
        {},
        times(6, (n) => [result(n)]),
      ),
    }).call("claude_loop_check");
    expect([verdictsOf(answer), answer.evidence.status]).toEqual([{ s: "cannot-tell" }, "partial"]);
  });
});

test("claude_model_fit weighs the tier against the work", async () => {
  const answer = await userWith([
    ...sessions,
    session(
      "long",
      times(25, (n) => readFile(`/${n}`)),
      { model: "claude-haiku-4-5" },
    ),
    session(
      "looking",
      times(7, (n) => readFile(`/${n}`)),
      { model: "claude-opus-5" },
    ),
    session(
      "working",
      times(8, (n) => readFile(`/${n}`)),
      { model: "claude-opus-5" },
    ),
    session("other", [], { model: "gemini-3", steps: [{ tokens: { output: 1 } }] }),
  ]).call("claude_model_fit");
  expect(verdictsOf(answer)).toMatchObject({
    retrying: "underpowered",
    trivial: "overpowered",
    fixing: "ok",
    long: "ok",
    looking: "overpowered",
    working: "ok",
    other: "cannot-tell",
  });
  const models = [
    "gemini-2.5-pro",
    "gemini-2.5-flash",
    "gpt-5-mini",
    "gpt-5.2-codex",
    "minimax-m2",
    "us.anthropic.claude-sonnet-5",
  ];
  expect(models.map(tierOf)).toEqual(["frontier", "cheap", "cheap", "frontier", "unknown", "mid"]);
});

test("claude_token_burn marks only a session that is large and stands out", async () => {
  const greedy = conversation({
    session: "greedy",
    steps: using([bash("ls")], { input: 90_000, write5m: 5000, output: 5000, cacheRead: 7 }),
  });
  expect((await userWith([greedy]).call("claude_token_burn")).data.verdicts["high-burn"]).toBe(0);
  expect((await userWith(sessions).call("claude_token_burn")).data.verdicts["high-burn"]).toBe(0);
  const { data } = await userWith([...sessions, greedy]).call("claude_token_burn");
  expect(data.verdicts).toEqual({ "high-burn": 1, "normal-burn": 8 });
  expect(data.sessions[0]).toMatchObject({
    session: "greedy",
    tokens: 100_000,
    cache_read: 7,
    source: "exact",
    tokens_per_unit: 100_000,
  });
});

describe("one conversation", () => {
  const start = Math.floor(Date.now() / 60_000) * 60_000 - 30 * 60_000;
  const talk = conversation({
    session: "abc-123",
    start,
    steps: [
      { prompt: 'Why does "Größe" (the size) break?' },
      ...using([readFile("/a.js"), readFile("/b.js"), { ...bash("make", true), result: "make: no rule" }]),
      { apiError: "API Error: 529" },
      { after: 600_000, compaction: true },
      ...using([{ ...bash("rm -r x", true), result: "The user doesn't want to proceed with this tool use." }]),
    ],
  });
  const codex = conversation({
    agent: "codex",
    session: "c1",
    start,
    model: "gpt-5",
    steps: [{ prompt: "the size" }, ...using([{ name: "shell" }])],
  });

  test("is listed, for the agent that is asked for", async () => {
    const { call } = userWith([talk, codex]);
    expect((await call("claude_sessions")).data.sessions).toMatchObject([
      { session: "abc-123", folder: "shop", prompts: 1, replies: 4, tool_calls: 4, errors: 2, tokens: 440 },
    ]);
    expect((await call("claude_tools")).data.tools).toMatchObject([
      { tool: "Read", calls: 2, errors: 0 },
      { tool: "Bash", calls: 2, errors: 1, rejected: 1 },
    ]);
    expect((await call("claude_tools", { agent: "codex" })).data.tools).toMatchObject([{ tool: "shell", calls: 1 }]);
    expect((await call("claude_recent", { limit: 4 })).data.events.map(({ type }) => type)).toEqual([
      "tool",
      "reply",
      "compaction",
      "api_error",
    ]);
    expect((await call("claude_errors")).data.errors).toMatchObject([
      { message: "API Error: 529" },
      { target: "make", message: "make: no rule" },
    ]);
  });

  test("is searched in any case, once across inputs", async () => {
    const { call } = userWith([talk, codex], { logs: forwardedLogs([talk, session("far", [bash("echo the size")])]) });
    const found = async (term, agent) =>
      (await call("claude_search", { term, agent })).data.matches.map(({ session }) => session);
    expect(await found('"GRÖßE" (the')).toEqual(["abc-123"]);
    expect(await found("the size")).toEqual(["abc-123", "far"]);
    expect(await found("the size", "codex-cli")).toEqual(["c1"]);
    expect(await call("claude_search", { term: "absent" })).toMatchObject({
      data: { matches: [] },
      evidence: { status: "complete" },
    });
  });

  test("has a timeline, under the start of its id too", async () => {
    const { call } = userWith([talk]);
    expect((await call("claude_session_deep_dive", { session_id: "abc" })).data).toMatchObject({
      loop_verdict: "healthy",
      compactions: 1,
      longest_gaps: [{ length: "10m" }],
      phases: [
        { tool: "Read", calls: 2, errors: 0, tokens_so_far: 220 },
        { tool: "Bash", calls: 1, errors: 1, tokens_so_far: 330 },
        { tool: "Bash", calls: 1, tokens_so_far: 440 },
      ],
    });
    const { evidence } = await call("claude_session_deep_dive", { session_id: "abc-124" });
    expect([evidence.status, evidence.notes[0]]).toEqual(["no_data", expect.stringContaining('"abc-123"')]);
  });
});

test("claude_workflow_insights gives sequences and hotspots", async () => {
  const { data } = await userWith(sessions).call("claude_workflow_insights");
  expect(data.sequences).toContainEqual({ sequence: "Bash > Bash", times: 11, sessions: 3 });
  expect(data.sequences).toContainEqual({ sequence: "Edit > Bash", times: 8, sessions: 1 });
  expect(data.error_hotspots).toMatchObject([
    { target: "npm test", errors: 7, calls: 8 },
    { target: "npm install", errors: 4 },
  ]);
});

describe("claude_quota_status", () => {
  async function endpoint(status, body) {
    const received = [];
    const server = createServer((request, response) => {
      received.push([request.url, request.headers.authorization]);
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close());
    return { received, url: `http://127.0.0.1:${server.address().port}/usage` };
  }

  test("estimates the trailing window, and uses no credentials of the agent's", async () => {
    const { url, received } = await endpoint(200, {});
    const old = session("old", [bash("ls")], { start: Date.now() - 6 * 3_600_000 });
    const files = { ".claude/.credentials.json": '{"claudeAiOauth":{"accessToken":"made-up"}}' };
    const { data } = await userWith([retrying, old], {
      files,
      env: { INQUEST_USAGE_URL: url, INQUEST_QUOTA_TOKENS: "1000" },
    }).call("claude_quota_status");
    expect(data).toMatchObject({ source: "estimate", tokens: 440, calls: 4, used_percent: 44 });
    expect(received).toEqual([]);
  });

  test("asks the operator's endpoint, and says so when that fails", async () => {
    const ask = ({ url }) =>
      userWith([retrying], { env: { INQUEST_USAGE_URL: url, INQUEST_USAGE_TOKEN: "made-up-token" } }).call(
        "claude_quota_status",
      );
    const live = await endpoint(200, {
      five_hour: { utilization: 37, resets_at: "2026-03-10T05:00:00Z" },
      seven_day_opus: null,
    });
    expect((await ask(live)).data).toEqual({
      source: "usage endpoint",
      windows: [{ window: "five_hour", used_percent: 37, resets_at: "2026-03-10T05:00:00Z" }],
    });
    expect(live.received).toEqual([["/usage", "Bearer made-up-token"]]);
    expect(await ask(await endpoint(401, {}))).toMatchObject({
      data: { source: "estimate" },
      evidence: { status: "partial" },
    });
  });
});
