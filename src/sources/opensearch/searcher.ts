import { JSONStringify } from "json-with-bigint";
import type { Client, Route } from "../../net/index.ts";
import type { Call } from "../../query/source.ts";
import { type Dsl, gapsOf, malformed, multiSearchShape, type SearchReply, shaped } from "./replies.ts";

export const MULTI_SEARCH: Route = { method: "POST", path: "/:index/_msearch" };

/** The engine's default `max_result_window`, and the most documents that one request asks for. */
export const MOST_HITS = 10_000;

export interface Found {
  readonly reply: SearchReply;
  readonly gaps: readonly string[];
}

export type Search = (body: Dsl & { size: number }, call: Call) => Promise<Found>;

interface Waiting {
  readonly body: Dsl & { size: number };
  settle(reply: Promise<SearchReply>): void;
}

/** Searches one index pattern. What a call asks for at the same moment travels in one `_msearch`. */
export function createSearcher(client: Client, index: string): Search {
  const filling = new Map<AbortSignal, Waiting[]>();

  async function send(batch: readonly Waiting[], call: Call): Promise<readonly SearchReply[]> {
    const text = batch.map(({ body }) => `{}\n${JSONStringify(body)}\n`).join("");
    const body = { text, type: "application/x-ndjson" };
    const reply = await client.send({ ...MULTI_SEARCH, params: { index }, body }, call);
    return shaped(reply.json(), multiSearchShape, "search result").responses;
  }

  function startBatch(call: Call): Waiting[] {
    const batch: Waiting[] = [];
    filling.set(call.abort, batch);
    setImmediate(() => {
      if (filling.get(call.abort) === batch) filling.delete(call.abort);
      const replies = send(batch, call);
      for (const [at, { settle }] of batch.entries()) {
        settle(replies.then((all) => all[at] ?? Promise.reject(malformed("search result"))));
      }
    });
    return batch;
  }

  return async (body, call) => {
    const open = filling.get(call.abort);
    const hits = (open ?? []).reduce((sum, waiting) => sum + waiting.body.size, body.size);
    const batch = open && hits <= MOST_HITS ? open : startBatch(call);
    const reply = await new Promise<SearchReply>((settle) => batch.push({ body, settle }));
    return { reply, gaps: gapsOf(reply) };
  };
}
