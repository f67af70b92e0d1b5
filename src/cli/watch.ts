import type { Command } from "commander";
import { type AlertReport, type App, InquestError, loadWatcher } from "../app.ts";
import { type DataOptions, EXIT, usingApp, withDataOptions } from "./options.ts";

interface WatchOptions extends DataOptions {
  readonly once?: boolean;
}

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
    attempted({ name, connection, problem }) {
      if (!problem) return say(`${name}: notified ${connection}.`);
      console.error(`inquest: ${name}: could not notify ${connection}, and will try again. ${problem}`);
      seen.add("failed");
    },
    failed: (message) => console.error(`inquest: ${message}`),
    exitCode() {
      if (seen.has("firing")) return EXIT.found;
      return seen.has("failed") || seen.has("no_data") ? EXIT.unanswered : EXIT.fine;
    },
  };
}

async function watchAlerts(app: App, options: WatchOptions): Promise<void> {
  const { alertWarnings, countAlerts, watch, watchOnce } = await loadWatcher();
  const report = reporter(options);
  const stop = new AbortController();
  for (const warning of await alertWarnings(app.config)) report.failed(warning);
  const count = await countAlerts(app.config);
  if (options.once) await watchOnce(app, report, stop.signal);
  if (count === 0) throw new InquestError("config", "no_alerts", NO_ALERTS);
  if (options.once) {
    process.exitCode = report.exitCode();
    return;
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  console.error(`inquest: watching ${count} alert${count === 1 ? "" : "s"}; Ctrl-C stops.`);
  await watch(app, report, stop.signal);
}

export function addWatch(program: Command): void {
  withDataOptions(program.command("watch"))
    .description("evaluate the alerts on their schedules, and send their notifications")
    .option("--once", "evaluate every alert now, send what waits, and exit")
    .addHelpText("after", "\nExit code with --once: 0 all ok, 1 an alert is firing, 2 could not judge or notify.")
    .action((options: WatchOptions) => usingApp(options, [], (app) => watchAlerts(app, options)));
}
