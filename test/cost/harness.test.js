import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { stateFileOf, stateOf } from "../../src/state/index.ts";
import { conversation, nativeEvents } from "../support/transcripts.js";
import { userWith } from "./support.js";

const times = (n, step) => Array.from({ length: n }, (_, at) => (typeof step === "function" ? step(at) : step));
const reply = (more, tokens) => ({ tokens: { input: 100, cacheRead: 1000, output: 1000, ...tokens }, ...more });
const reading = (file) => reply({ tools: [{ name: "Read", input: { file_path: file } }] });

/** Each harness has one habit, and is named for it. */
const FAULTS = {
  low_cache_reuse: times(12, reply({}, { cacheRead: 10 })),
  "large_default_context,low_cache_reuse": times(6, reply({}, { input: 10_000, cacheRead: 0 })),
  large_tool_results: [reply({ tools: [{ name: "Bash", result: "x ".repeat(11_000) }] })],
  retry_churn: [...times(10, reply()), { apiError: "overloaded", attempts: 10 }],
  high_error_rate: times(6, (at) => reply({ tools: [{ name: "Bash", failed: at === 0 }] })),
  frontier_on_simple_work: times(2, reply({ model: "claude-opus-5" })),
  high_input_per_outcome: [reply({}, { input: 100_000, cacheRead: 90_000 })],
  repeated_file_reads: times(20, (at) => reading(`/a/${at % 3}`)),
  excessive_compaction: [reply(), ...times(3, { compaction: true })],
  subagent_fanout: times(20, (at) => reply({ subagent: `s${at % 5}` })),
  expensive_kql: times(11, reply({ tools: [{ name: "mcp__logs__search", result: "x ".repeat(1900) }] })),
};
const VERSIONS = {
  v1: times(6, reply()),
  tidy: times(20, (at) => reading(`/a/${at}`)),
  cheaper: [...times(6, reply({}, { output: 800 })), reply({ model: "claude-opus-5" })],
  dearer: times(6, reply({}, { output: 1200 })),
  flaky: [...times(6, reply({}, { output: 500 })), { apiError: "overloaded" }],
  other_model: times(6, reply({ model: "claude-haiku-4-5" })),
};
const work = (harness) => ({ "berserk.harness.version": harness, "berserk.agent.profile": "coder" });
const talks = Object.entries({ ...FAULTS, ...VERSIONS }).map(([harness, steps], at) =>
  conversation({ session: `s${at}`, work: work(harness), steps }),
);
const user = userWith({ "logs/events.jsonl": nativeEvents(talks) });

it("finds each habit, and nothing else", async () => {
  const { findings } = (await user.call("efficiency_insights")).data;
  const codesOf = (name) =>
    findings
      .flatMap(({ harness, code }) => (harness === name ? code : []))
      .sort()
      .join();
  expect(Object.keys(FAULTS).map(codesOf)).toEqual(Object.keys(FAULTS));
  expect(["v1", "tidy"].map(codesOf)).toEqual(["", ""]);
  const ofOneModel = (await user.call("efficiency_insights", { model: "claude-opus-5" })).data.findings;
  expect(new Set(ofOneModel.map(({ model }) => model))).toEqual(new Set(["claude-opus-5"]));
});

it("proposes an amendment for each, and wants enough evidence", async () => {
  const { recommendations } = (await user.call("harness_recommendations")).data;
  for (const { amendment, risk } of recommendations) expect(`${risk} ${amendment}`).toMatch(/^(?:low|medium) [A-Z]/);
  const of = (name) => recommendations.find(({ harness }) => harness === name);
  expect(of("low_cache_reuse")).toMatchObject({ observations: 12, confidence: 0.67, approvable: true });
  expect(of("frontier_on_simple_work")).toMatchObject({ observations: 2, approvable: false });
});

describe("a decision", () => {
  const first = async (args) =>
    (await user.call("harness_recommendations", { harness: "retry_churn", ...args })).data.recommendations[0];
  const decide = async (decision, who = user) => {
    const args = {
      recommendation_id: (await first()).id,
      decision,
      owner: "Dana Example",
      rationale: "Worth a fortnight",
    };
    return (await who.call("record_recommendation_decision", args)).data;
  };

  it("is appended once, and shows on the recommendation in any window", async () => {
    expect([(await decide("deferred")).recorded, (await decide("deferred")).recorded]).toEqual([true, false]);
    expect(await decide("approved")).toMatchObject({
      replaces: "deferred",
      rationale_hash: createHash("sha256").update("Worth a fortnight").digest("hex"),
    });
    expect((await first({ since: "2d" })).status).toBe("approved");
    const state = await stateOf(user.app.config);
    expect(state.all("SELECT decision FROM recommendation_decisions").map((row) => row.decision)).toEqual([
      "deferred",
      "approved",
    ]);
    expect(() => state.run("DELETE FROM recommendation_decisions")).toThrow(/append-only/);
    expect(readFileSync(stateFileOf(user.app.config), "latin1")).not.toMatch(/dana|fortnight/i);
  });

  it("is refused for an id that was never proposed", async () => {
    const args = { recommendation_id: "rec_0123456789abcdef", decision: "approved", owner: "o", rationale: "r" };
    expect((await user.call("record_recommendation_decision", args)).error.message).toContain("nothing was recorded");
  });

  it("names its owner alike only under one key", async () => {
    const retrying = { "logs/events.jsonl": nativeEvents([talks[3]]) };
    const hash = async (env) => (await decide("rejected", userWith(retrying, env))).owner_hash;
    const shared = { BERSERK_MCP_PSEUDONYM_KEY: "one key for the team" };
    expect(await hash(shared)).toBe(await hash(shared));
    expect(await hash()).not.toBe(await hash());
  });
});

it.each([
  ["cheaper", "keep"],
  ["tidy", "no-material-change"],
  ["dearer", "recommend-rollback"],
  ["flaky", "recommend-rollback"],
  ["other_model", "insufficient-data"],
  ["v9", "insufficient-data"],
])("judges the change from v1 to %s as %s", async (after_harness, verdict) => {
  const { data } = await user.call("optimization_impact", {
    agent_profile: "coder",
    before_harness: "v1",
    after_harness,
  });
  expect(data.verdict).toBe(verdict);
});
