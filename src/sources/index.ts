import type { KindName } from "../config/kinds.ts";
import type { SourceSettings } from "../config/source-settings.ts";
import { plausible } from "../query/plausible.ts";
import type { Source } from "../query/source.ts";
import { createBerserkSource } from "./berserk/index.ts";
import { createFilesSource } from "./files/index.ts";
import { createGraylogSource } from "./graylog/index.ts";
import { createOpenSearchSource } from "./opensearch/index.ts";
import { createPrometheusSource } from "./prometheus/index.ts";

type Create = (settings: SourceSettings) => Source;

const remote =
  (create: Create): Create =>
  (settings) =>
    plausible(settings.keys.type ?? "source", create(settings));

/** Each kind of backend. Making a source costs nothing until its first question. */
export const SOURCE_KINDS: Readonly<Record<KindName, Create>> = {
  files: ({ keys, config, isSensitive }) => createFilesSource({ paths: keys.paths, config, isSensitive }),
  opensearch: remote(createOpenSearchSource),
  elasticsearch: remote(createOpenSearchSource),
  berserk: remote(createBerserkSource),
  graylog: remote(createGraylogSource),
  prometheus: remote(createPrometheusSource),
};
