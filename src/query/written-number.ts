import type { Scalar } from "./records.ts";

/** A number as programs and spreadsheets write it. In `1,234` the comma groups thousands unless `decimalComma`. */
export function numberOf(value: Scalar | undefined, decimalComma: boolean): number | undefined {
  if (typeof value !== "string") return typeof value === "number" ? value : undefined;
  if (value.trim() === "") return undefined;
  if (Number.isFinite(Number(value))) return Number(value);
  const text = value
    .normalize("NFKC")
    .replace(/^([^-]+)-$/, "-$1")
    .replace(/[\s'’]|%$/g, "")
    .replace("−", "-")
    .replace(/^\((.*)\)$/, "-$1");
  const grouped =
    /^[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$/.test(text) && !(decimalComma && /^[^,.]+,\d+$/.test(text));
  const continental =
    /^[-+]?(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+(?:e[-+]?\d+)?)?$/i.test(text) && !/^[^,.]+\.\d+$/.test(text);
  const plain = grouped ? text.replaceAll(",", "") : continental ? text.replaceAll(".", "").replace(",", ".") : text;
  return plain !== "" && Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}

const wordsOf = (field: string) => field.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();

/** Whether a field's name marks its values as ids or versions, among which 1.10 is not 1.1. */
export const holdsLabels = (field: string): boolean =>
  /(?:^|[^a-z])(?:id|v|ver|rev|tag|release|build)$|version/.test(wordsOf(field));

/** The unit that a field's name ends in, as in `took_ms` and `Size (MB)`. */
export const unitOf = (field: string): string | undefined =>
  /(?:^|[^a-z])([mun]?s|secs?|seconds|bytes|[kmg]i?b)[)\]]?$/.exec(wordsOf(field))?.[1];
