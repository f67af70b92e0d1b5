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

/** Neither a word nor a number, either of which may stand in a good reply for another reason. */
const isDistinctive = (secret: string) => secret.length >= 20 || (/[a-z]/i.test(secret) && /[^a-z._-]/i.test(secret));

/** The same for a reply that has succeeded, since backends also complain inside HTTP 200. Its data must stay whole. */
export function withoutDistinctiveCredentials(text: string, credentials: Credentials): string {
  const { kind: _, username = "", ...secrets }: Record<string, string> = credentials;
  // A token that is sent as the user name goes with the password "token".
  const named = secrets.password === "token" ? username : "";
  const sent = [authorizationOf(credentials)?.split(" ")[1] ?? "", named, ...Object.values(secrets)];
  return withoutSecrets(text, sent.filter(isDistinctive));
}

export function withoutSecrets(text: string, secrets: readonly string[] = []): string {
  return secrets.reduce(
    (clean, secret) => (secret.length < SHORTEST_SECRET ? clean : clean.replaceAll(secret, "…")),
    text,
  );
}
