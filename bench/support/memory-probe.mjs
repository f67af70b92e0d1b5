import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** `option`, in NODE_OPTIONS, makes a server note its memory twice a second. Each sample is in megabytes. */
export function memoryProbe(folder) {
  const [probe, notes] = [join(folder, "probe.mjs"), join(folder, "samples")];
  writeFileSync(
    probe,
    `import { appendFileSync } from "node:fs";
     import { isMainThread } from "node:worker_threads";
     const note = () => appendFileSync(${JSON.stringify(notes)}, JSON.stringify(process.memoryUsage()) + "\\n");
     if (isMainThread) setInterval(note, 500).unref();`,
  );
  const samples = () =>
    readFileSync(notes, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line, (key, bytes) => (key ? bytes / 2 ** 20 : bytes)));
  return { option: `--import=${pathToFileURL(probe)}`, samples };
}
