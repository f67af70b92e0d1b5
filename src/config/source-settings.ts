// What a kind of source declares, and what it is then given.
import type { z } from "zod";
import type { Signal } from "../query/records.ts";
import type { Source } from "../query/source.ts";
import type { Connection, Credentials } from "./connection.ts";
import type { Config } from "./schema.ts";
import type { SourceKeys } from "./sections/source.ts";

type NoKeys = Record<never, never>;

/** What a source is made from. `Own` is its kind's `keys`. */
export interface SourceSettings<Own extends z.ZodRawShape = NoKeys> {
  /** The instance's config: its own `timezone` and `investigation` keys are laid over the general ones. */
  readonly config: Config;
  readonly keys: SourceKeys & { readonly [Key in keyof Own]: z.output<Own[Key]> };
  /** Throws, naming the fix, when the URL or a secret is missing. So call it on first use, and the rest still works. */
  connection(): Connection;
  /** Which attributes a search of free text must leave out. */
  isSensitive(name: string): boolean;
}

export interface Kind<Own extends z.ZodRawShape = NoKeys> {
  /** Its place in lists. Among the kinds that variables set up, the lower one wins a signal. */
  readonly rank: number;
  /** How `inquest init` offers it. `auth` has the usual way first. */
  readonly offer: {
    readonly label: string;
    readonly hint?: string;
    readonly example: string;
    readonly auth: readonly Credentials["kind"][];
  };
  /** Must cost nothing until the source's first question. */
  create(settings: SourceSettings<Own>): Source;
  /** What a source with these keys serves. */
  signals(keys: { readonly span_index?: unknown }): readonly Signal[];
  /** The settings that it alone has, each optional or with a default. */
  readonly keys?: Own;
  /** The key without which there is no such source. A kind that needs none has a way in without a URL. */
  readonly needs?: string;
  /** How its variables start: with `GRAYLOG`, GRAYLOG_URL sets `url`. */
  readonly prefix?: string;
  /** Its own keys that have a variable, beside those of the connection. */
  readonly variables?: readonly string[];
  /** The ends of the variables that are not named after their keys. */
  readonly spellings?: Readonly<Record<string, string>>;
  /** The whole names of the variables that do not start with its prefix. */
  readonly names?: Readonly<Record<string, string>>;
  /** Its own defaults for keys. */
  readonly defaults?: Readonly<Record<string, unknown>>;
  /** It answers nobody who is not signed in. */
  readonly needsCredentials?: boolean;
}
