import { expect, test } from "vitest";
import { appOn, freshHome, GOOD, linesOf, logFile, reply, standIn } from "./support.js";

const file = logFile(linesOf("cart"));
const generate = async (env) =>
  (await appOn([file], { ...freshHome(), ...env }).call("generate_parser", { service: "cart" })).data;

test("a model's faults go back to it, and only the queries that ran are kept", async () => {
  const replies = [
    "I would be glad to help!",
    reply({
      levels: GOOD.levels,
      hosts: GOOD.hosts.replace("host,", "hots,"),
      none: GOOD.hosts.replace("GROUP", "AND host = 'x' GROUP"),
    }),
    `Here it is:\n\`\`\`json\n${reply({ ...GOOD, file: "SELECT * FROM 'cart.csv'" })}\n\`\`\``,
  ];
  const prompts = [];
  const model = await standIn(({ prompt }) => replies[prompts.push(prompt) - 1]);
  expect(await generate(model.env.anthropic)).toMatchObject({
    status: "done",
    queries: ["sre_cart_levels", "sre_cart_hosts"],
  });
  expect(prompts[1]).toContain("not JSON");
  expect(prompts[2]).toMatch(/hosts: .*hots.*\nnone: It returned no rows/);
});

test.each([
  ["a refusal", { refusal: "No." }],
  ["429", { status: 429, headers: { "retry-after": "600" } }],
  ["a malformed reply", { raw: "<html>" }],
  ["a cut reply", { text: "{", cut: true }],
])("after %s the next provider is asked", async (_name, failure) => {
  const [local, cloud] = [await standIn(() => failure), await standIn(() => reply(GOOD))];
  const job = await generate({ ...local.env.hermes, ...cloud.env.openai });
  expect(job).toMatchObject({
    detail: expect.stringContaining("by openai"),
    problems: [expect.stringMatching(/^hermes: /)],
  });
});

test("models that never succeed are asked 8 times in all, and then the templates take over", async () => {
  const model = await standIn(() => "{}");
  const job = await generate({ ...model.env.hermes, ...model.env.openai, ...model.env.anthropic });
  expect(model.received.filter(({ body }) => body)).toHaveLength(8);
  expect(job.detail).toContain("by templates");
});

test("so they do when the job's time is up", async () => {
  const model = await standIn(() => ({ hang: true }));
  expect(await generate({ ...model.env.openai, BERSERK_LLM_JOB_DEADLINE_SECONDS: "0.2" })).toMatchObject({
    detail: expect.stringContaining("by templates"),
    problems: ["openai: No pack within 0.2 s."],
  });
});

test("local-only mode sends nothing to a cloud provider", async () => {
  const model = await standIn(() => reply(GOOD));
  const job = await generate({ ...model.env.openai, ...model.env.anthropic, BERSERK_LOCAL_ONLY: "1" });
  expect(model.received).toEqual([]);
  expect(job.problems.join()).toMatch(/local/i);
});
