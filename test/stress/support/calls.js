// Calls made from the catalogue and the tools' schemas, so that a new tool is covered with no edit.
import { CATALOGUE } from "../../../src/app.ts";
import { inputSchemaOf } from "../../../src/tools/arguments.ts";

export const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

/** `STRESS_FULL=1` makes every call, which takes minutes. */
export const FULL = Boolean(process.env.STRESS_FULL);

/** One call in `parts`. Sweeps with consecutive turns have all the calls between them. */
export const share = (calls, parts, turn = 0) => calls.filter((_, at) => FULL || at % parts === turn % parts);

/** Values that take a call past its validation. A name that is not here gets a value of its type. */
const usual = () => ({
  name: "count_logs",
  field: "service",
  trace_id: TRACE,
  service: "shop",
  metric: "system.memory.utilization",
  cluster_name: "prod",
  namespace: "shop",
  deployment: "shop",
  deployment_name: "shop",
  start: new Date(Date.now() - 1_800_000).toISOString(),
  end: new Date(Date.now() - 1000).toISOString(),
  step_seconds: 60,
  description: "payment failed",
  term: "failed",
  session_id: "talk",
  role_or_usecase: "sre",
  recommendation_id: `rec_${"0".repeat(16)}`,
  url: "http://127.0.0.1/page",
  steps: [{ tool: "count_logs" }],
  panels: [{ title: "Errors", tool: "error_summary" }],
});

function usualValue(name, schema, known) {
  if (schema.enum) return schema.enum[0];
  if (name in known) return known[name];
  if (schema.type === "array") return [usualValue(name, schema.items, known)];
  if (schema.type === "object") return requiredOf(schema, known);
  return { string: "shop", boolean: true }[schema.type] ?? schema.minimum ?? 1;
}

const requiredOf = ({ required = [], properties }, known) =>
  Object.fromEntries(required.map((name) => [name, usualValue(name, properties[name], known)]));

/** Things are saved before they are read or run, and deleted last. */
const stageOf = ({ name }) => ["save", "", "delete"].indexOf(/^(?:save|delete)?/.exec(name)[0]);

/** One call of each tool. `given` holds values that only the data can supply, which go to every tool that takes them. */
export function usualCalls(given = {}) {
  return CATALOGUE.toSorted((a, b) => stageOf(a) - stageOf(b)).map((tool) => {
    const schema = inputSchemaOf(tool);
    const taken = Object.entries(given).filter(([name]) => name in tool.input);
    return { tool, schema, args: { ...requiredOf(schema, usual()), ...Object.fromEntries(taken) } };
  });
}

/** Each choice and each switch of each tool, one at a time. */
export const variedCalls = (given) =>
  usualCalls(given).flatMap((call) =>
    Object.entries(call.schema.properties).flatMap(([name, schema]) => {
      const choices = schema.enum ?? (schema.type === "boolean" ? [!schema.default] : []);
      return choices.map((value) => ({ ...call, args: { ...call.args, [name]: value } }));
    }),
  );

const TEXTS = ["", "__proto__", `'"\\\0\n\ud800%s$&{{(*[`, "../..", "x".repeat(20_001)];
const TIMES = ["0s", "1ms", "99999999999d", "3650d", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"];
const IS_TIME = /^(since|until|start|end|window|interval|every|baseline)$|_(at|from|to|shift)$/;

function edgesOf(name, schema) {
  const { type, minimum = -Number.MAX_SAFE_INTEGER, maximum = Number.MAX_SAFE_INTEGER } = schema;
  if (schema.enum || type === "boolean") return ["constructor"];
  if (type === "string") return IS_TIME.test(name) ? TIMES : TEXTS;
  if (type === "array") {
    const item = usualValue(name, schema.items, usual());
    const items = edgesOf(name, schema.items).map((edge) => [edge]);
    return [[], [null], Array(schema.maxItems ?? 1000).fill(item), ...items];
  }
  if (type !== "object") return [...new Set([minimum - 1, minimum, 0, 0.5, maximum, maximum + 1])];
  const inner = Object.entries(schema.properties ?? {}).flatMap(([key, part]) =>
    edgesOf(key, part).map((edge) => ({ ...requiredOf(schema, usual()), [key]: edge })),
  );
  return [{}, JSON.parse('{"__proto__":{"since":1},"constructor":null}'), ...inner];
}

/** Each argument of each tool at the edges of its schema, one at a time. */
export const boundaryCalls = (given) =>
  usualCalls(given).flatMap((call) =>
    Object.entries(call.schema.properties).flatMap(([name, schema]) =>
      edgesOf(name, schema).map((value) => ({ ...call, args: { ...call.args, [name]: value } })),
    ),
  );
