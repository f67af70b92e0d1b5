import Papa from "papaparse";

/** Where a semicolon or a tab is the list separator, a spreadsheet starts a cell after each of them too. */
const FORMULA = /(?<=^|[;\t\r\n])(?=[\s"]{0,200}[=+\-@＝＋－＠])|^(?=[\t\r])/g;

function asText(cell: unknown): unknown {
  const plain = cell !== null && typeof cell === "object" ? JSON.stringify(cell) : cell;
  return typeof plain === "string" ? plain.replace(FORMULA, "'") : plain;
}

/** CSV in which no text can run as a spreadsheet's formula. */
export const csvOf = (rows: readonly (readonly unknown[])[]): string =>
  `${Papa.unparse(rows.map((row) => row.map(asText)))}\r\n`;
