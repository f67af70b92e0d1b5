import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { conversation, transcripts } from "../../test/support/transcripts.js";

const MODELS = ["claude-sonnet-5", "claude-opus-5", "claude-haiku-4-5"];
const SOURCE =
  'export function total(cart) {\n  return cart.items.reduce((sum, { price }) => sum + price, 0); // "€"\n}\n';

/** Writes a week of conversations under `home`, until they reach `bytes`. Returns what they hold. */
export function writeTranscripts(home, bytes) {
  const held = { bytes: 0, files: 0, calls: 0, tokens: 0 };
  let seed = 1;
  const upTo = (most) => {
    seed = (seed * 48271) % 2147483647;
    return 1 + (seed % most);
  };
  const stepAt = (index) => {
    if (index % 15 === 0) return { prompt: "The cart's total is off by a cent. Find out why, and add a test." };
    const tokens = {
      input: upTo(20),
      output: upTo(900),
      cacheRead: upTo(90_000),
      write5m: upTo(900),
      write1h: upTo(900),
    };
    held.calls += 1;
    held.tokens += Object.values(tokens).reduce((sum, count) => sum + count);
    const tool = {
      name: "Read",
      input: { file_path: `/srv/shop/src/${upTo(40)}.js` },
      result: SOURCE.repeat(upTo(120)),
    };
    return { tokens, tools: [tool], subagent: index > 20 && index < 30 ? "explorer" : undefined };
  };
  for (let number = 0; held.bytes < bytes; number++) {
    const talk = conversation({
      session: `session-${number}`,
      start: Date.now() - 7_200_000 - upTo(6 * 86_400_000),
      model: MODELS[number % MODELS.length],
      cwd: `/srv/project-${number % 12}`,
      steps: Array.from({ length: 10 + upTo(300) }, (_, index) => stepAt(index)),
    });
    for (const [name, text] of Object.entries(transcripts([talk]))) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text);
      held.bytes += Buffer.byteLength(text);
      held.files += 1;
    }
  }
  return held;
}
