import { type App, InquestError } from "../app.ts";
import { isLoopbackHost, rangesOf } from "../auth/ranges.ts";
import type { Environment } from "../auth/verifier.ts";
import type { Level } from "./log.ts";

/** What the command line says, which wins over the config. */
export interface Flags {
  readonly host?: string;
  readonly port?: number;
  readonly path?: string;
  readonly allowedHost?: readonly string[];
  readonly allowNoAuth?: boolean;
  readonly logLevel?: Level;
}

export type Policy = ReturnType<typeof policyOf>;

export const misconfigured = (message: string) => new InquestError("config", "invalid_config", message);

const BERSERK = { port: 8765, concurrent: 8, ranges: ["127.0.0.1/32", "::1/128"] };
const USUAL = { port: 8000, concurrent: 32, ranges: [] };

function hostEntry(entry: string): string {
  const host = entry.toLowerCase().replace(/:\*$/, "");
  if (/^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/.test(host)) return host;
  throw misconfigured(`http.allowed_hosts: "${entry}" is not an exact name such as mcp.example.com or [::1]:8000.`);
}

function originEntry(entry: string): string {
  if (/^https?:\/\/[^*]+$/i.test(entry) && URL.canParse(entry)) return new URL(entry).origin;
  throw misconfigured(`http.allowed_origins: "${entry}" is not an origin such as https://app.example.com.`);
}

/** Where the server listens and whom it hears. Throws for a set-up that would expose it by accident. */
export function policyOf(http: App["config"]["http"], flags: Flags, env: Environment) {
  if (!http.enable) throw misconfigured("HTTP is switched off by http.enable or BERSERK_MCP_HTTP_ENABLE.");
  // Whoever brings berserk-mcp's variables relies on its stricter defaults.
  const isStrict = Object.keys(env).some((name) => name.startsWith("BERSERK_MCP_HTTP_") && env[name]?.trim());
  const defaults = isStrict ? BERSERK : USUAL;
  const [, boundHost, boundPort] = /^(.+):(\d+)$/.exec(http.bind ?? "") ?? [];
  const host = (flags.host ?? boundHost ?? http.host).replace(/^\[|\]$/g, "");
  const path = flags.path ?? http.path;
  const isLoopback = isLoopbackHost(host);
  const publicUrl = http.public_url === undefined ? undefined : new URL(http.public_url);
  if (publicUrl?.pathname === "/") publicUrl.pathname = path;
  const hosts = [...http.allowed_hosts, ...(flags.allowedHost ?? []), ...(publicUrl ? [publicUrl.hostname] : [])];
  const ranges = rangesOf(http.allow_cidrs, "http.allow_cidrs");
  const proxies = rangesOf(http.trusted_proxies, "http.trusted_proxies");

  if (!/^(?:\/[\w.~-]*)+$/.test(path)) throw misconfigured(`"${path}" is not a path such as /mcp.`);
  if ([...proxies, ...(isStrict ? ranges : [])].some((range) => /\/0+$/.test(range)))
    throw misconfigured("A range that ends in /0 takes in every address; list your own networks and proxies.");
  if (http.use_forwarded_for && proxies.length === 0)
    throw misconfigured("X-Forwarded-For is believed only from known proxies; set http.trusted_proxies.");
  if (!isLoopback) {
    const needs = (what: string) => misconfigured(`Listening on ${host}, beyond loopback, needs ${what}.`);
    if (!(http.allow_remote ?? !isStrict)) throw needs("BERSERK_MCP_HTTP_ALLOW_REMOTE=1 or http.allow_remote");
    if (hosts.length === 0)
      throw needs("the names that callers use: --allowed-host, INQUEST_HTTP_ALLOWED_HOSTS or http.allowed_hosts");
    if (isStrict && ranges.length === 0) throw needs("the callers' ranges in BERSERK_MCP_HTTP_ALLOW_CIDRS");
    if (isStrict && flags.allowNoAuth) throw needs("a token where a BERSERK_MCP_HTTP_ variable is set");
    if (http.oauth.issuer && !publicUrl) throw needs("http.public_url, by which OAuth clients know this server");
  }
  return {
    host,
    port: flags.port ?? Number(boundPort ?? (http.port === USUAL.port ? defaults.port : http.port)),
    path,
    isLoopback,
    allowNoAuth: flags.allowNoAuth ?? false,
    publicUrl,
    hosts: hosts.map(hostEntry),
    origins: http.allowed_origins.map(originEntry),
    ranges: ranges.length > 0 ? ranges : defaults.ranges,
    proxies: (http.use_forwarded_for ?? !isStrict) ? proxies : [],
    maxBytes: http.max_request_bytes,
    maxConcurrent: http.max_concurrent ?? defaults.concurrent,
  };
}
