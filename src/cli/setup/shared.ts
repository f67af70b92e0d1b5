import { isCancel } from "@clack/prompts";
import { type Check, invalid } from "../../app.ts";
import { type Draft, openDraft, type Saved } from "../../setup/draft.ts";
import { workingFolder } from "../options.ts";

export interface ConfigOption {
  readonly config?: string;
}

export const draftHere = ({ config }: ConfigOption): Draft =>
  openDraft({ env: process.env, cwd: workingFolder(), file: config });

export const isAtTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export async function answered<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw invalid("cancelled", "Cancelled.");
  return answer as Exclude<T, symbol>;
}

export function savedLine({ file, action, backup }: Saved): string {
  if (action === "unchanged") return `${file} is up to date.`;
  return action === "created" ? `Wrote ${file}.` : `Updated ${file} (backup: ${backup}).`;
}

/** Where the user has just typed the secret that was refused, the usual advice about its variable would mislead. */
export function checkLine({ detail, fix }: Check, wasTyped: boolean): string {
  if (wasTyped && detail.includes("(401)")) return `${detail}.`;
  return fix ? `${detail.replace(/\.$/, "")}. ${fix}` : detail;
}
