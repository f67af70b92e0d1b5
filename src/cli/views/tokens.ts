import { createClock } from "../../app.ts";
import type { ServiceToken } from "../../auth/tokens.ts";
import { table } from "./layout.ts";

export function tokensJson(tokens: readonly ServiceToken[], timezone: string) {
  const { format } = createClock(timezone);
  const shown = (ms: number) => format(ms - (ms % 1000));
  return tokens.map((token) => ({
    ...token,
    created_at: shown(token.created_at),
    expires_at: token.expires_at === null ? null : shown(token.expires_at),
  }));
}

export function tokensView(tokens: ReturnType<typeof tokensJson>): string[] {
  if (tokens.length === 0) return ['There are no tokens; "inquest token create NAME" makes one.'];
  const rows = tokens.map(({ name, state, may, role = "-", tier = "-", instances = ["all"], expires_at }) => [
    ...[name, state, may.join(", "), role, tier],
    ...[expires_at ?? "never", instances.join(", ")],
  ]);
  return table([["NAME", "STATE", "MAY", "ROLE", "TIER", "EXPIRES", "INSTANCES"], ...rows], Number.POSITIVE_INFINITY);
}
