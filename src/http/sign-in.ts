import type { IncomingMessage } from "node:http";
import { type Identity, isSameSecret, type Permission } from "../auth/identity.ts";
import type { Environment } from "./policy.ts";
import { bearerOf, Refusal } from "./route.ts";

/** Who sent the request. Throws a 401 or 403 unless they have the permission. */
export type Admit = (request: IncomingMessage, permission: Permission) => Promise<Identity>;

export function createAdmit({ INQUEST_HTTP_TOKEN: secret }: Environment): Admit {
  return async (request) => {
    if (!secret) return { id: "anonymous", may: ["read", "ingest"] };
    if (isSameSecret(bearerOf(request) ?? "", secret)) return { id: "static", may: ["read", "ingest"] };
    throw new Refusal(401, "invalid_token", "Send a bearer token.", { "www-authenticate": "Bearer" });
  };
}
