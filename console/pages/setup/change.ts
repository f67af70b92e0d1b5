import type { Saved } from "../../../src/setup/draft.ts";
import { api } from "../../api.ts";
import { useSession } from "../../session.ts";

export function savedSentence({ file, action, backup }: Saved): string {
  if (action === "unchanged") return `${file} is up to date.`;
  return backup ? `Saved. The file as it was is in ${backup}.` : `Saved in ${file}.`;
}

/** Calls an action that changes the config. Then the session, and whatever is `stale`, is asked for again. */
export function useChange(...stale: { reload(): void }[]) {
  const session = useSession();
  function refresh() {
    for (const each of [session, ...stale]) each.reload();
  }
  async function change(action: string, body: object): Promise<string> {
    const saved = await api<Saved>(action, body);
    refresh();
    return savedSentence(saved);
  }
  return { change, refresh };
}
