import { bindingFaults, resultColumns } from "../support/kusto.js";
import { END, frame, gateway, statementsOf } from "./support.js";

export const TRACE = "0af7651916cd43dd8448eb211c80319c";
const TEXTS = {
  _level: "error",
  _status: "error",
  _trace_id: TRACE,
  _parent_span_id: "",
  _message: "timeout after 5 s",
};

function plausible({ name, type }, kql) {
  if (name === "bucket") return 0;
  if (type === "datetime") return new Date(Date.parse(/ < datetime\((.+?)\)/.exec(kql)[1]) - 500).toISOString();
  if (type === "dynamic") return { "http.route": "/pay", "container.name": "cart" };
  if (type !== "string") return 40;
  const key = new RegExp(`\\b${name} = (_\\w+|tostring\\(metric_name)`).exec(kql)?.[1] ?? name;
  if (key.includes("metric_name")) return /metric_name in \('(.+?)'/.exec(kql)?.[1] ?? "system.cpu.utilization";
  return name.startsWith("keys") ? "[]" : (TEXTS[key] ?? "checkout");
}

/** The parser is slow, so each of these unchanging definitions is bound only where it first appears. */
const LONG_COLUMN = /(extend _(?:level|metric_kind|message|status) = ).+?(?= \| )/g;
const bound = new Set();

/** Answers each statement with one row of the right columns, and keeps the faults of all it was sent. */
export async function recorder() {
  const [faults, seen] = [[], new Map()];
  function columnsOf(kql) {
    if (kql === ".show tables") return [{ name: "TableName", type: "string" }];
    const shape = kql.replace(/datetime\(\d.*?\)/g, "datetime(2026-01-01)").replace(/ \| extend _part\d+ = 1$/, "");
    if (!seen.has(shape)) {
      const text = shape.replace(LONG_COLUMN, (whole, name) =>
        bound.has(whole) ? `${name}''` : bound.add(whole) && whole,
      );
      faults.push(...bindingFaults(text));
      if (!/\| (?:take|top) \d+|\| count$/.test(kql)) faults.push(`Berserk would keep 2,000 rows of ${kql}`);
      seen.set(shape, resultColumns(text));
    }
    const mark = /(_part\d+) = 1$/.exec(kql)?.[1];
    return [...seen.get(shape), ...(mark ? [{ name: mark, type: "long" }] : [])];
  }
  const tableFor = (kql) =>
    frame(columnsOf(kql), [Object.fromEntries(columnsOf(kql).map((column) => [column.name, plausible(column, kql)]))]);
  return { ...(await gateway((kql) => [...statementsOf(kql).map(tableFor), END])), faults };
}
