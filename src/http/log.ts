import { appendFileSync } from "node:fs";
import { type App, InquestError, messageOf } from "../app.ts";
import { mapText } from "../output/values.ts";

export type Level = App["config"]["http"]["log_level"];

/** JSON Lines on stderr. Every text in them is masked. */
export interface Log {
  write(level: Level, event: string, fields?: object): void;
  /** Written at any level and unmasked: only for what the operator chose, such as the address. */
  announce(event: string, fields: object): void;
  audit(fields: object): void;
}

const RANKS: Record<Level, number> = { debug: 0, info: 1, warning: 2, error: 3 };
const LONGEST_TEXT = 2000;

const jsonLine = (level: Level, event: string, fields: object) =>
  `${JSON.stringify({ timestamp: new Date().toISOString(), level, event, ...fields })}\n`;

export function createLog({ config, mask }: App, least: Level): Log {
  const file = config.http.audit_file;
  const line = (level: Level, event: string, fields: object) =>
    jsonLine(
      level,
      event,
      mapText(fields, (text) => mask.text(text).slice(0, LONGEST_TEXT)),
    );
  // Opened for each record, so that the file can be rotated.
  const append = (path: string, text: string) => appendFileSync(path, text, { mode: 0o600 });
  const write: Log["write"] = (level, event, fields = {}) => {
    if (RANKS[level] >= RANKS[least]) process.stderr.write(line(level, event, fields));
  };
  try {
    if (file) append(file, "");
  } catch (error) {
    throw new InquestError("config", "invalid_config", `Cannot write http.audit_file: ${messageOf(error)}`);
  }
  return {
    write,
    announce: (event, fields) => void process.stderr.write(jsonLine("info", event, fields)),
    audit(fields) {
      const record = line("info", "call", fields);
      try {
        if (file) return append(file, record);
      } catch (error) {
        write("error", "audit_failed", { message: messageOf(error) });
      }
      process.stderr.write(record);
    },
  };
}
