import type { Credentials } from "../config/connection.ts";

export function authorizationOf(credentials: Credentials): string | undefined {
  switch (credentials.kind) {
    case "basic":
      return `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString("base64")}`;
    case "token":
      return `Bearer ${credentials.token}`;
    case "api_key":
      return `ApiKey ${credentials.key}`;
    case "none":
      return undefined;
  }
}

/** Shorter ones, such as the password "token" that goes with a Graylog token, would blot out ordinary words. */
const SHORTEST_SECRET = 6;

/** A backend's complaint may quote what it was sent. */
export function withoutCredentials(text: string, credentials: Credentials): string {
  const { kind: _, ...parts } = credentials;
  return withoutSecrets(text, [authorizationOf(credentials)?.split(" ")[1] ?? "", ...Object.values<string>(parts)]);
}

export function withoutSecrets(text: string, secrets: readonly string[] = []): string {
  return secrets.reduce(
    (clean, secret) => (secret.length < SHORTEST_SECRET ? clean : clean.replaceAll(secret, "…")),
    text,
  );
}
