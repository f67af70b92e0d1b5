import { join } from "node:path";
import type { Config } from "../../../config/schema.ts";

/** A change to the manifest's tables is a migration. Any other change of layout needs a folder of a new version. */
export function receivedFolders({ folders }: Pick<Config, "folders">) {
  const root = join(folders.state, "received-v1");
  return {
    root,
    manifest: join(root, "manifest.db"),
    segments: join(root, "segments"),
    scratch: join(root, "scratch"),
  };
}

export type ReceivedFolders = ReturnType<typeof receivedFolders>;
