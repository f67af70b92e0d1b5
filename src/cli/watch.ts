import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { stopSignal } from "../app/stop-signal.ts";
import { type AlertReport, type App, InquestError, loadWatcher, messageOf, openApp } from "../app.ts";
import { plural } from "../output/wording.ts";
import { appOptionsOf, type DataOptions, EXIT, usingApp, withDataOptions } from "./options.ts";

interface WatchOptions extends DataOptions {
  readonly once?: boolean;
}

const EDITS_CHECKED_MS = 2000;
const NO_ALERTS =
  'There is no alert: declare one as [alerts.NAME] in the config file. "inquest help alerts" shows how.';

/** Prints what happens, and keeps the worst of it as the exit code. */
function reporter({ once }: WatchOptions): AlertReport & { exitCode(): number } {
  const seen = new Set<string>();
  const states = new Map<string, string>();
  const say = (line: string) => console.log(once ? line : `${new Date().toISOString()} ${line}`);
  return {
    evaluated({ name, state, event, summary }) {
      if (event || states.get(name) !== state) say(`${name}: ${event ?? state}. ${summary.replaceAll("\n", "\n  ")}`);
      states.set(name, state);
      seen.add(state);
    },
    attempted({ name, connection, problem, isAbandoned }) {
      if (!problem) return say(`${name}: notified ${connection}.`);
      const next = isAbandoned ? "gave that message up" : "will try again";
      console.error(`inquest: ${name}: could not notify ${connection}, and ${next}. ${problem}`);
      seen.add("failed");
    },
    failed: (message) => console.error(`inquest: ${message}`),
    exitCode() {
      if (seen.has("firing")) return EXIT.found;
      return seen.has("failed") || seen.has("no_data") ? EXIT.unanswered : EXIT.fine;
    },
  };
}

/** Each instance's config lists the instances again, so they are written once, beside the config. */
const textOf = (config: App["config"]) =>
  JSON.stringify([config, ...config.instances], (_key, value) => (value === config.instances ? undefined : value));

/** The app on the edited config, if there is an edit. It throws for one that would end the alerts by accident. */
async function reopened({ config }: App, options: WatchOptions): Promise<App | undefined> {
  const next = openApp(appOptionsOf(options, []));
  const isGone = config.file !== undefined && next.config.file !== config.file;
  const lostTrust = next.config.confinedTo && !config.confinedTo;
  if (!isGone && !lostTrust && textOf(next.config) !== textOf(config)) return next;
  await next.close();
  if (isGone) throw new Error(`${config.file} is no longer the config file.`);
  if (lostTrust) throw new Error('The config has changed; read it, then run "inquest trust".');
}

/** Waits for an edit that can be used. Until then the last good alerts go on, since silence would read as health. */
async function nextEdit(app: App, options: WatchOptions, report: AlertReport, stop: AbortSignal) {
  let lastProblem = "";
  while (await sleep(EDITS_CHECKED_MS, true, { signal: stop }).catch(() => false)) {
    const next = await reopened(app, options).catch((error) => app.mask.text(messageOf(error)));
    if (typeof next === "object") return next;
    if (next && next !== lastProblem) report.failed(`${next} The earlier alerts go on.`);
    lastProblem = next ?? "";
  }
}

async function watchAcrossEdits(first: App, options: WatchOptions, report: AlertReport): Promise<void> {
  const { alertWarnings, countAlerts, watch } = await loadWatcher();
  const stop = new AbortController();
  stopSignal().then(() => stop.abort());
  let app: App | undefined = first;
  while (app) {
    const count = await countAlerts(app.config);
    console.error(`inquest: watching ${plural(count, "alert")}; Ctrl-C stops.`);
    const replaced = new AbortController();
    const watching = watch(app, report, replaced.signal);
    const next: App | undefined = await nextEdit(app, options, report, stop.signal);
    replaced.abort();
    await watching;
    if (app !== first) await app.close();
    app = next;
    for (const warning of next ? [...next.config.warnings, ...(await alertWarnings(next.config))] : [])
      report.failed(first.mask.text(warning));
  }
}

async function watchAlerts(app: App, options: WatchOptions): Promise<void> {
  const { alertWarnings, countAlerts, unfiledNotes, watchOnce } = await loadWatcher();
  const report = reporter(options);
  for (const warning of [...(await alertWarnings(app.config)), ...(await unfiledNotes("alert", app))])
    report.failed(warning);
  if (options.once) await watchOnce(app, report, new AbortController().signal);
  if ((await countAlerts(app.config)) === 0) throw new InquestError("config", "no_alerts", NO_ALERTS);
  if (options.once) process.exitCode = report.exitCode();
  else await watchAcrossEdits(app, options, report);
}

export function addWatch(program: Command): void {
  withDataOptions(program.command("watch"))
    .description("evaluate the alerts on their schedules, and send their notifications")
    .option("--once", "evaluate every alert now, send what waits, and exit")
    .addHelpText("after", "\nExit code with --once: 0 all ok, 1 an alert is firing, 2 could not judge or notify.")
    .action((options: WatchOptions) => usingApp(options, [], (app) => watchAlerts(app, options)));
}
