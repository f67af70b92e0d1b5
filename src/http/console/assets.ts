import { readFileSync } from "node:fs";
import { packageFile } from "../../app.ts";
import type { Route } from "../route.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
};

const ASSETS = [
  ["/main.js", "main.js", "text/javascript"],
  ["/main.css", "main.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
  ["/*", "index.html", "text/html"],
] as const;

/** The page is the same for every address, and holds no data, so it needs no token. */
export const assetRoutes = (): Route[] =>
  ASSETS.map(([path, file, type]) => {
    const body = readFileSync(packageFile("dist", "console", file));
    const headers = { ...HEADERS, "content-type": `${type}; charset=utf-8` };
    return { path, methods: ["GET"], access: "open", handle: () => ({ status: 200, headers, body }) };
  });
