import { hash, timingSafeEqual } from "node:crypto";
import type { Config } from "../config/schema.ts";

/** `read` is calling tools; `ingest` is sending telemetry. */
export type Permission = "read" | "ingest";

/** Who is calling, and the most that they may have of what the server offers. */
export interface Identity extends Partial<Pick<Config, "role" | "tier">> {
  /** Unique to the caller, such as `token:ci`. */
  readonly id: string;
  readonly instances?: readonly string[];
  readonly may: readonly Permission[];
}

export const digestOf = (secret: string): Buffer => hash("sha256", secret, "buffer");

/** Takes as long wherever the two differ, and whatever their lengths. */
export const isSameSecret = (given: string, secret: string): boolean =>
  timingSafeEqual(digestOf(given), digestOf(secret));

/** Who a token stands for, or why it stands for nobody. */
export type Verdict = Identity | { readonly refused: string };
