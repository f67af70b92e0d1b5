import type { Kind } from "../../config/source-settings.ts";
import type { Native } from "../../query/native.ts";
import { SIGNALS } from "../../query/records.ts";
import type { Source } from "../../query/source.ts";
import { keys, type Settings } from "./settings.ts";
import type { OpenCluster } from "./source.ts";

/** Logs, spans and metrics in Berserk. Nothing is loaded or run until the first question. */
export function createBerserkSource(settings: Settings): Source {
  let opened: OpenCluster | undefined;
  let kql: Native | undefined;
  async function cluster(): Promise<OpenCluster> {
    const { openCluster } = await import("./source.ts");
    opened ??= openCluster(settings);
    return opened;
  }
  async function native(): Promise<Native> {
    const [{ createNative }, { transport }] = await Promise.all([import("./native/index.ts"), cluster()]);
    kql ??= createNative({ transport, isSensitive: settings.isSensitive, config: settings.config });
    return kql;
  }
  return {
    capabilities: { signals: SIGNALS, groupsByShape: false, maxRows: 10_000, defaultOperator: "and" },
    fields: async (signal, window, call) => (await cluster()).fields(signal, window, call),
    rows: async (query, call) => (await cluster()).rows(query, call),
    aggregate: async (batch, call) => (await cluster()).aggregate(batch, call),
    facets: {
      lookup: async (ref, call) => (await cluster()).lookup(ref, call),
      similar: async (query, call) => (await cluster()).similar(query, call),
      probe: async (call) => (await cluster()).probe(call),
      async *dump(selection, call) {
        yield* (await cluster()).dump(selection, call);
      },
      native: {
        language: "kql",
        validate: async (query, call) => (await native()).validate(query, call),
        run: async (query, call) => (await native()).run(query, call),
        databases: async (call) => (await native()).databases(call),
        tables: async (call) => (await native()).tables(call),
      },
    },
    close: async () => opened?.transport.close(),
  };
}

export const berserk: Kind<typeof keys> = {
  rank: 5,
  offer: { label: "Berserk", example: "https://berserk.example.com", auth: ["token"] },
  create: createBerserkSource,
  signals: () => SIGNALS,
  keys,
  prefix: "BERSERK",
  variables: Object.keys(keys),
  names: {
    bin: "BZRK_BIN",
    profile: "BZRK_PROFILE",
    timeout: "BZRK_TIMEOUT",
    max_response_bytes: "BERSERK_MCP_MAX_RESULT_BYTES",
    max_concurrent: "BERSERK_MCP_MAX_CONCURRENT_QUERIES",
  },
  defaults: { timeout: 120, max_concurrent: 2 },
  needsCredentials: true,
};
