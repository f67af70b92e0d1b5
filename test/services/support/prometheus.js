import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listen } from "../../support/http.js";
import { debianPackages, freePort, serverFolder, startServer } from "./programs.js";

function* linesOf({ name, labels, from, to, stepMs = 30_000, value }) {
  const pairs = Object.entries(labels).flatMap(([label, text]) => (text ? `${label}=${JSON.stringify(text)}` : []));
  for (let at = from; at <= to; at += stepMs) {
    const sample = typeof value === "function" ? value(at) : value;
    yield `${name}{${pairs}} ${String(sample).replace("Infinity", "Inf")} ${at / 1000}\n`;
  }
}

/** A real Prometheus that holds `series`: `{ name, labels, from, to, stepMs, value }`, where a value may depend on time. */
export async function startPrometheus(series) {
  debianPackages("prometheus");
  const [folder, port] = [serverFolder(), await freePort()];
  writeFileSync(join(folder, "samples"), `${series.map((one) => [...linesOf(one)].join("")).join("")}# EOF\n`);
  writeFileSync(join(folder, "prometheus.yml"), "global: {}\n");
  const backfill = ["tsdb", "create-blocks-from", "openmetrics", "--quiet", "samples", "data"];
  execFileSync("promtool", backfill, { cwd: folder });
  const url = `http://127.0.0.1:${port}`;
  const command = [
    "prometheus",
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=127.0.0.1:${port}`,
  ];
  const stop = await startServer({ command, folder, isReady: async () => (await fetch(`${url}/-/ready`)).ok });
  return { url, stop };
}

/** Passes requests on to a Prometheus and records them. `alter(query, reply)` may give another `{ status, body }`. */
export function relayTo({ url }, alter = () => undefined) {
  return listen(async ({ method, url: path }, response, form) => {
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const answer = await fetch(url + path, { method, headers, body: form || undefined });
    const reply = { status: answer.status, body: await answer.json() };
    const { status, body } = alter(new URLSearchParams(form).get("query") ?? "", reply) ?? reply;
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
}
