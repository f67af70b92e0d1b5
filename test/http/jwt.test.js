import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../support/http.js";
import { bearer, started } from "./support.js";

afterEach(() => void vi.useRealTimers());
const later = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

async function keyNamed(kid) {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  return { kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

/** A server whose provider is a stand-in that publishes `published.keys`. */
async function withProvider(env) {
  const first = await keyNamed("first");
  const published = { keys: [first.jwk] };
  const provider = await listen(({ url }, response) => {
    const documents = {
      "/.well-known/oauth-authorization-server/team": { issuer, jwks_uri: `${provider.url}/keys?set=1` },
      "/keys?set=1": published,
    };
    response.writeHead(published.isDown ? 500 : documents[url] ? 200 : 404).end(JSON.stringify(documents[url]));
  });
  onTestFinished(provider.close);
  const issuer = `${provider.url}/team`;
  const server = await started({ INQUEST_OAUTH_ISSUER: issuer, ...env });
  const claims = {
    iss: issuer,
    aud: server.url.href,
    sub: "ada",
    scope: "inquest:read",
    exp: Date.now() / 1000 + 9999,
  };
  const sign = (changes, { kid, privateKey } = first, alg = "ES256") =>
    new SignJWT({ ...claims, ...changes }).setProtectedHeader({ alg, kid }).sign(privateKey);
  const statusWith = async (...how) => server.status(bearer(await sign(...how)));
  return { server, provider, published, issuer, claims, sign, statusWith };
}

test("a 401 points at metadata that names the public URL and the provider", async () => {
  const { server, issuer, statusWith } = await withProvider({ INQUEST_HTTP_PUBLIC_URL: "https://mcp.test" });
  const path = "/.well-known/oauth-protected-resource/mcp";
  expect((await server.ask({ host: "mcp.test" })).headers["www-authenticate"]).toBe(
    `Bearer realm="inquest", resource_metadata="https://mcp.test${path}", scope="inquest:read"`,
  );
  const metadata = JSON.parse((await server.ask({}, { method: "GET", path })).text);
  expect(metadata).toMatchObject({ resource: "https://mcp.test/mcp", authorization_servers: [issuer] });
  expect([await statusWith({ aud: metadata.resource }), await statusWith()]).toEqual([200, 401]);
});

test("a JWT must have the right signature, issuer, audience, lifetime and scope", async () => {
  const { server, claims, sign, statusWith } = await withProvider();
  const now = Date.now() / 1000;
  for (const fine of [{}, { aud: ["x", claims.aud] }, { scope: undefined, scp: ["a", "inquest:read"] }])
    expect(await statusWith(fine)).toBe(200);
  const faults = [{ iss: "https://id.test" }, { aud: "x" }, { aud: undefined }, { sub: undefined }];
  for (const fault of [...faults, { exp: now - 60 }, { exp: undefined }, { nbf: now + 900 }])
    expect(await statusWith(fault), JSON.stringify(fault)).toBe(401);
  expect(await statusWith({}, await keyNamed("first"))).toBe(401);
  expect(await statusWith({}, { kid: "first", privateKey: new Uint8Array(32) }, "HS256")).toBe(401);
  for (const token of [new UnsecuredJWT(claims).encode(), "a.b.c", "x"])
    expect(await server.status(bearer(token))).toBe(401);
  expect(await server.ask(bearer(await sign({ scope: "inquest:reader inquest:ingest" })))).toMatchObject({
    status: 403,
    headers: { "www-authenticate": expect.stringContaining('error="insufficient_scope"') },
  });
});

test("a new key is fetched, but unknown keys do not flood the provider", async () => {
  const { provider, published, statusWith } = await withProvider();
  const second = await keyNamed("second");
  vi.setSystemTime(Date.now());
  for (let round = 0; round < 5; round++) expect(await statusWith({}, second)).toBe(401);
  expect(provider.requests.filter(({ url }) => url.startsWith("/keys"))).toHaveLength(1);
  published.keys = [second.jwk];
  later(6);
  expect([await statusWith({}, second), await statusWith()]).toEqual([200, 401]);
});

test("the last keys outlive a provider's outage for an hour; then callers get 503", async () => {
  const { published, statusWith } = await withProvider();
  expect(await statusWith()).toBe(200);
  published.isDown = true;
  later(1800);
  expect(await statusWith()).toBe(200);
  later(1900);
  expect(await statusWith()).toBe(503);
  published.isDown = false;
  later(6);
  expect(await statusWith()).toBe(200);
});
