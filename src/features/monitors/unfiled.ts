// Monitors that were saved while no config file was in use.
import type { Config } from "../../config/schema.ts";
import { storedState } from "../../state/index.ts";
import { projectOf } from "../../state/project.ts";
import type { Context } from "../../tools/define.ts";
import { allMonitors, type Kind, listMonitors } from "./definitions.ts";

/** For a folder's first config file. They are copied, since a watcher that has no file may still be running them. */
export async function inheritMonitors(config: Config): Promise<void> {
  const unfiled = "SELECT ?, kind, name, definition, owner, saved_at FROM monitors WHERE project = ''";
  (await storedState(config))?.run(`INSERT OR IGNORE INTO monitors ${unfiled}`, projectOf(config));
}

/** The caller's monitors, with a note of those that the config file keeps out of view. */
export async function listNotingUnfiled<K extends Kind>(kind: K, context: Context) {
  const { config, caller, evidence } = context;
  const taken = new Set((await allMonitors(kind, config)).map(({ name }) => name));
  const unfiled = await listMonitors(kind, { caller, config: { ...config, file: undefined } });
  const names = unfiled.flatMap(({ name }) => (taken.has(name) ? [] : name)).join(", ");
  if (names) evidence.note(`Saved without a config file, and in force only where none is used: ${names}.`);
  return listMonitors(kind, context);
}
