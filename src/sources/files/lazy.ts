import type { Facets } from "../../query/facets.ts";
import type { Source } from "../../query/source.ts";
import type { Answers } from "./answers.ts";

/** A source on the embedded store, of which nothing is loaded or read until the first question. */
export function lazySource<Opened extends Answers & { close(): Promise<void> }>(
  open: () => Promise<Opened>,
  ownFacets: (opened: () => Promise<Opened>) => Partial<Facets>,
): Source {
  let opening: Promise<Opened> | undefined;
  const opened = () => {
    opening ??= open();
    return opening;
  };
  return {
    capabilities: {
      signals: ["logs", "spans", "metrics"],
      groupsByShape: true,
      maxRows: 1_000_000,
      defaultOperator: "and",
    },
    fields: async (signal, _window, call) => (await opened()).fields(signal, call),
    rows: async (query, call) => (await opened()).rows(query, call),
    aggregate: async (batch, call) => (await opened()).aggregate(batch, call),
    facets: {
      ...ownFacets(opened),
      lookup: async (ref, call) => (await opened()).lookup(ref, call),
      native: {
        language: "sql",
        validate: async (query, call) => (await opened()).native.validate(query, call),
        run: async (query, call) => (await opened()).native.run(query, call),
        databases: async (call) => (await opened()).native.databases(call),
        tables: async (call) => (await opened()).native.tables(call),
      },
      async *dump(selection, call) {
        yield* (await opened()).dump(selection, call);
      },
    },
    close: async () => (await opening)?.close(),
  };
}
