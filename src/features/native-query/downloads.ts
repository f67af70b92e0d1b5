import { hash } from "node:crypto";
import Papa from "papaparse";
import type { NativeTable } from "../../query/native.ts";
import { recordsOf } from "./language.ts";

export interface Download {
  readonly uri: string;
  readonly mimeType: string;
  readonly sha256: string;
  readonly bytes: number;
  readonly text: string;
}

/** A spreadsheet would run a cell that starts like this. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

function csvOf({ columns, rows }: NativeTable): string {
  const cells = rows.map((row) =>
    row.map((cell) => (cell !== null && typeof cell === "object" ? JSON.stringify(cell) : cell)),
  );
  return `${Papa.unparse([columns.map(({ name }) => name), ...cells], { escapeFormulae: FORMULA })}\r\n`;
}

const jsonLinesOf = (tables: readonly NativeTable[]) =>
  tables.flatMap((table) => recordsOf(table).map((row) => `${JSON.stringify({ table: table.name, row })}\n`)).join("");

/** One JSON Lines file for all the tables, which are already masked, and a CSV for each. */
export function downloadsOf(base: string, tables: readonly NativeTable[]): Download[] {
  const file = (name: string, mimeType: string, text: string) => {
    const sha256 = hash("sha256", text);
    return { uri: `${base}/${name}`, mimeType, sha256, bytes: Buffer.byteLength(text), text };
  };
  const sheets = tables.map((table, index) => file(`table-${index + 1}.csv`, "text/csv", csvOf(table)));
  return [file("result.jsonl", "application/x-ndjson", jsonLinesOf(tables)), ...sheets];
}
