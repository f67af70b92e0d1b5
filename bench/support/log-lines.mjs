// A large, seeded file of JSON logs from twelve services, about 200 bytes a line.
import { closeSync, openSync, writeSync } from "node:fs";

const START = Date.UTC(2026, 2, 2);
const SPAN_MS = 3_600_000;

const SERVICES = "gateway cart checkout payment search catalog shipping email auth stock review quote".split(" ");
const ROUTINE = [
  (n, m) => `order ${n} accepted for customer ${m}`,
  (n, m) => `cache hit for item ${n} after ${m % 997} ms`,
  (n, m) => `query ${n} returned ${m % 5000} rows`,
  (n, m) => `session ${n} renewed until ${m}`,
  (n) => `published event ${n} to the queue`,
];
const FAILURES = [(n) => `timed out waiting for lock ${n}`, (n) => `connection refused on attempt ${n}`];

/** Writes `count` lines, nearly all with different messages, and returns the errors of each service. */
export function writeLogLines(path, count) {
  let state = 1;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const pick = (list) => list[below(list.length)];
  const errors = {};
  const file = openSync(path, "w");
  let text = "";
  for (let line = 0; line < count; line++) {
    const service = pick(SERVICES);
    // Payment fails more often in the last fifth, so that there is an incident to find.
    const failed = below(100) < (service === "payment" && line > count * 0.8 ? 30 : 2);
    if (failed) errors[service] = (errors[service] ?? 0) + 1;
    const record = {
      timestamp: new Date(START + (line / count) * SPAN_MS).toISOString(),
      level: failed ? "error" : "info",
      service,
      host: `${service}-${below(4)}`,
      message: pick(failed ? FAILURES : ROUTINE)(below(1e9), below(1e7)),
      trace_id: `${below(2 ** 31).toString(16)}${below(2 ** 31).toString(16)}`.padStart(16, "0"),
      status: failed ? 503 : 200,
      took_ms: below(900),
    };
    text += `${JSON.stringify(record)}\n`;
    if (text.length < 1 << 20 && line < count - 1) continue;
    writeSync(file, text);
    text = "";
  }
  closeSync(file);
  return errors;
}
