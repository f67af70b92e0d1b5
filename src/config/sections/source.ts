import { z } from "zod";
import { KIND_NAMES, KINDS } from "../kinds.ts";
import { staysInside } from "../paths.ts";
import { guarded, localPath, setting, textList } from "../setting.ts";

const ownKeys: object = Object.assign({}, ...KIND_NAMES.map((name) => KINDS[name].keys));

/** The keys that say what a source is and how its data is laid out. Its type shows those that all kinds have. */
export const sourceKeys = z.strictObject({
  type: setting(
    z.enum(KIND_NAMES).optional(),
    "The kind of backend. By default `files` where there are `paths`, and otherwise `graylog`.",
  ),
  paths: guarded(
    localPath(setting(textList(), "Files: the files, folders or globs to read, relative to the config file.")),
    "read files outside the repository",
    (paths, root) => (paths as string[]).every((path) => staysInside(root, path)),
    { essential: true },
  ),
  fields: setting(
    z.record(z.string(), z.string().min(1)).default({}),
    'For a common field, the stored field that holds it, such as service = "kubernetes.labels.app".',
  ),
  index: setting(z.string().min(1).optional(), "OpenSearch: the indices of logs, as a pattern. By default all."),
  span_index: setting(z.string().min(1).optional(), "OpenSearch: the indices of spans, as a pattern."),
  ...ownKeys,
});

export type SourceKeys = z.output<typeof sourceKeys>;
