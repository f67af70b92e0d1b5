import type { App, Envelope, Evidence, Status } from "../app.ts";
import { type DataOptions, EXIT, pathsOrPipe, usingApp } from "./options.ts";
import { progressBar } from "./progress.ts";
import { type Screen, screenOf } from "./views/screen.ts";

export interface AskOptions extends DataOptions {
  readonly json?: boolean;
}

export interface Answered<Data> {
  readonly data: Data;
  readonly evidence: Evidence;
  readonly screen: Screen;
  /** The flags that name the same data in a further command. */
  readonly source: readonly string[];
}

/** What makes a command for people out of a tool. */
export interface Question<Data> {
  /** A name, or a tool that is in no catalogue. */
  readonly tool: string | Parameters<App["run"]>[0];
  readonly ignoresPipe?: boolean;
  readonly args: object;
  exitCode(data: Data, status: Status): number;
  show(answered: Answered<Data>): Promise<void>;
  /** Stores an answer, however it is shown. */
  keep?(envelope: Envelope<Data>, app: App): Promise<void>;
}

/** Finding nothing is an all-clear only when all of the data was there to judge. */
export const exitOnNothingFound = (status: Status) => (status === "complete" ? EXIT.fine : EXIT.unanswered);

/** Calls the tool behind a progress bar, and shows its answer, its envelope or its one-sentence error. */
export async function ask<Data>(question: Question<Data>, given: readonly string[], options: AskOptions) {
  const paths = question.ignoresPipe ? given : pathsOrPipe(given, options);
  await usingApp(options, paths, async (app) => {
    const args = Object.fromEntries(
      Object.entries({ ...question.args, instance: options.instance }).filter(([, value]) => value !== undefined),
    );
    const bar = progressBar();
    const { envelope } = await app.call<Data>(question.tool, args, { progress: bar.update });
    bar.clear();
    const { data, error, evidence } = envelope;
    process.exitCode = data ? question.exitCode(data, evidence.status) : EXIT.unanswered;
    if (data) await question.keep?.(envelope, app);
    if (options.json) return console.log(JSON.stringify(envelope));
    if (!data) return console.error(`inquest: ${error?.message}`);
    const flags = [...paths, ...(options.data ?? [])].flatMap((path) => ["--data", app.mask.text(path)]);
    const named = (["config", "instance"] as const).flatMap((flag) =>
      options[flag] ? [`--${flag}`, options[flag]] : [],
    );
    const source = [...(options.demo ? ["--demo"] : flags), ...named];
    await question.show({ data, evidence, source, screen: screenOf(process.stdout, process.env) });
  });
}
