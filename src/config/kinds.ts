import * as declared from "../sources/index.ts";
import type { Kind } from "./source-settings.ts";

export type KindName = keyof typeof declared;

/** Every kind of source, as its folder declares it. */
export const KINDS: Readonly<Record<KindName, Kind>> = declared;
export const KIND_NAMES = (Object.keys(KINDS) as KindName[]).sort((a, b) => KINDS[a].rank - KINDS[b].rank);
