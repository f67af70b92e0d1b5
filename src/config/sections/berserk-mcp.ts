import { z } from "zod";
import { guarded, localPath, section, setting } from "../setting.ts";
import { isServiceUrl, URL_EXPECTED, variableName } from "./connection.ts";

export const berserk_mcp = guarded(
  section({
    url: setting(
      z.string().refine(isServiceUrl, URL_EXPECTED).optional(),
      "A Berserk cluster's own MCP endpoint, whose tools the deep tier then offers as `berserk__*`.",
      "INQUEST_BERSERK_MCP_URL",
    ),
    token_env: setting(variableName().default("BERSERK_TOKEN"), "The variable that holds its service-account token."),
    allow_writes: setting(
      z.boolean().default(false),
      "Also offer the tools that the cluster does not mark read-only.",
      "INQUEST_BERSERK_MCP_ALLOW_WRITES",
    ),
    allow_http: setting(z.boolean().default(false), "Accept plain HTTP to it off loopback."),
    ca_bundle: localPath(setting(z.string().min(1).optional(), "A PEM file of the certificate authorities to trust.")),
  }),
  "offer another server's tools to your agent",
);
