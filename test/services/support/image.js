// Follows the Dockerfile in a temporary folder, for want of a Docker engine.
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { listener } from "../../background/machine.js";

const isRoot = process.getuid() === 0;

const instructionsOf = (dockerfile) =>
  [...dockerfile.replaceAll("\\\n", "").matchAll(/^([A-Z]+) (.*)/gm)].map(([, name, rest]) => [name, rest]);

/** `checkout` has had `npm ci`. Its node_modules is moved here in place of that step. */
export async function buildImage(checkout) {
  const root = mkdtempSync(join(tmpdir(), "inquest-image-"));
  chmodSync(root, 0o755);
  onTestFinished(() => {
    execFileSync("chmod", ["-R", "u+w", root]);
    rmSync(root, { recursive: true });
  });
  const read = (name) => readFileSync(join(checkout, name), "utf8");
  const at = (line) => line.replace(/(?<=^|[ =])\/(?=app|build|data)/g, `${root}/`);
  const instructions = instructionsOf(read("Dockerfile"));
  const last = Object.fromEntries(instructions);
  let cwd;
  for (const [name, rest] of instructions) {
    if (name === "WORKDIR") {
      cwd = at(rest);
      mkdirSync(cwd);
    } else if (name === "COPY" && rest === ". .") {
      for (const [, path] of read(".dockerignore").matchAll(/^!(.*)/gm))
        cpSync(join(checkout, path), join(cwd, path), { recursive: true });
    } else if (name === "COPY") {
      renameSync(at(rest.split(" ")[1]), cwd);
    } else if (name === "RUN" && rest.startsWith("npm ci")) {
      renameSync(join(checkout, "node_modules"), join(cwd, "node_modules"));
    } else if (name === "RUN") {
      execSync(at(isRoot ? rest : rest.replace(/ -[og] \d+/g, "")), { cwd, stdio: "pipe" });
    }
  }
  execFileSync("chmod", ["-R", "a-w", cwd]);
  const [uid, gid] = last.USER.split(":").map(Number);
  expect(uid).toBeGreaterThan(0);

  const { port, close } = await listener();
  await close();
  const variables = at(last.ENV)
    .split(" ")
    .map((pair) => pair.split("="));
  const env = { ...Object.fromEntries(variables), HOME: cwd, TMPDIR: cwd, INQUEST_HTTP_PORT: `${port}` };
  function start([program, ...args], more) {
    expect(program).toBe("node");
    const options = { cwd, env: { ...env, ...more }, stdio: ["ignore", "ignore", "pipe"], ...(isRoot && { uid, gid }) };
    const child = spawn(process.execPath, args.map(at), options);
    onTestFinished(() => child.kill("SIGKILL"));
    const ended = Promise.all([once(child, "exit"), text(child.stderr)]).then(([[code], stderr]) => ({ code, stderr }));
    return { ended, stop: () => child.kill() };
  }
  return {
    at,
    url: `http://127.0.0.1:${port}/mcp`,
    run: (more, args = []) => start([...JSON.parse(last.ENTRYPOINT), ...JSON.parse(last.CMD), ...args], more),
    health: async () => (await start(JSON.parse(last.HEALTHCHECK.split(" CMD ")[1])).ended).code,
  };
}
