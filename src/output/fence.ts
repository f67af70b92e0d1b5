import { hash } from "node:crypto";
import { stripEscapes } from "./escapes.ts";

const TAG = "untrusted";
/** The tag's name where it opens or closes an element, or carries a hash. The word alone is common in TLS errors. */
const LIKE_THE_TAG = /(?<=[</\\;]\s{0,8}|%2f|%3c|u002f|u003c)untrusted|untrusted(?=[-_][\da-f]{12})/gi;

/**
 * Marks telemetry as data, not instructions. The tag carries a hash of the body, which the body cannot hold in any
 * encoding; text that merely resembles the tag is defanged as well.
 */
export function fence(body: string): string {
  const inert = stripEscapes(body).split("\n").map(defang).join("\n");
  const tag = `${TAG}-${hash("sha256", inert).slice(0, 12)}`;
  return `<${tag}>\n${inert}\n</${tag}>`;
}

function defang(line: string): string {
  const folded = line.normalize("NFKC");
  const defanged = folded.replace(LIKE_THE_TAG, "(quoted tag)");
  return defanged === folded ? line : defanged;
}
