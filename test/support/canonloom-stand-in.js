// CanonLoom's routes as its client documents them. Only the shape of the two lists is known; the other bodies are made up.
import { listen } from "./http.js";

export const CANONLOOM_KEY = "loom-4Zx81plantedkey";

/** Set `next` to `{ status, body }` or `{ hang: true }` to replace the following answer. */
export async function canonloomStandIn() {
  const artifacts = [{ artifact_id: "art_1/a", status: "published", input_tokens: 12 }];
  const staging = [{ artifact_id: "art_2", status: "draft" }];
  const standIn = await listen((request, response, body) => {
    const send = (status, json) =>
      response.writeHead(status).end(typeof json === "string" ? json : JSON.stringify(json));
    const { next } = standIn;
    standIn.next = undefined;
    if (next) return next.hang || send(next.status ?? 200, next.body ?? {});
    if (request.headers["x-api-key"] !== CANONLOOM_KEY) return send(401, { detail: "Invalid API key" });
    const { pathname, searchParams } = new URL(request.url, standIn.url);
    const answer = {
      "GET /artifacts": () => ({ artifacts }),
      "GET /artifacts/staging": () => ({ artifacts: staging }),
      "GET /artifacts/art_1%2Fa": () => artifacts[0],
      "POST /telemetry/freshness": () => ({ asked: JSON.parse(body), deprecation_candidates: [] }),
      "GET /telemetry/runs": () => [Object.fromEntries(searchParams)],
      "POST /pipeline/run": () => ({ ok: true, asked: JSON.parse(body) }),
    }[`${request.method} ${pathname}`];
    return answer ? send(200, answer()) : send(404, { detail: "Not Found" });
  });
  return Object.assign(standIn, { env: { CANONLOOM_SERVER_URL: standIn.url, CANONLOOM_API_KEY: CANONLOOM_KEY } });
}
