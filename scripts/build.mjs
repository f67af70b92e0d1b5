// Bundles the CLI, each src/**/NAME.worker.ts as dist/NAME.worker.js, and the console in dist/console.
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

const workers = globSync("src/**/*.worker.ts").map((path) => ({ in: path, out: basename(path, ".ts") }));

// `import { z }` keeps all of zod, and its sixty translations would be a sixth of what is parsed at start-up.
const englishZod = {
  name: "english-zod",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: [{ in: "src/cli/main.ts", out: "inquest" }, ...workers],
  outdir: "dist",
  bundle: true,
  // Each dynamic import becomes a chunk, which keeps heavy libraries out of start-up.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  plugins: [englishZod],
  // The entry point of jsonc-parser loads its parts in a way that a bundler cannot follow.
  external: ["jsonc-parser", "@duckdb/node-api", "libsql", "@kusto/language-service-next"],
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
await build({
  entryPoints: ["main.tsx", "main.css", "report.tsx", "index.html", "icon.svg"].map((file) => `console/${file}`),
  outdir: "dist/console",
  bundle: true,
  format: "esm",
  target: "es2023",
  minify: true,
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});
