// Monitors that were saved while no config file was in use.
import type { Config } from "../../config/schema.ts";
import { storedState } from "../../state/index.ts";
import { projectOf } from "../../state/project.ts";
import type { Context } from "../../tools/define.ts";
import { allMonitors, type Kind, listMonitors, type Viewer } from "./definitions.ts";

/** For a folder's first config file. They are copied, since a watcher that has no file may still be running them. */
export async function inheritMonitors(config: Config): Promise<void> {
  const unfiled = "SELECT ?, kind, name, definition, owner, saved_at FROM monitors WHERE project = ''";
  (await storedState(config))?.run(`INSERT OR IGNORE INTO monitors ${unfiled}`, projectOf(config));
}

/** Names the monitors that the config file keeps out of view, if there are any. */
export async function unfiledNotes(kind: Kind, { config, caller }: Viewer): Promise<string[]> {
  const taken = new Set((await allMonitors(kind, config)).map(({ name }) => name));
  const unfiled = await listMonitors(kind, { caller, config: { ...config, file: undefined } });
  const names = unfiled.flatMap(({ name }) => (taken.has(name) ? [] : name)).join(", ");
  return names ? [`Saved without a config file, and in force only where none is used: ${names}.`] : [];
}

export async function listNotingUnfiled<K extends Kind>(kind: K, context: Context) {
  for (const note of await unfiledNotes(kind, context)) context.evidence.note(note);
  return listMonitors(kind, context);
}
