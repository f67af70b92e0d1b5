// The questions that describe one environment.
import { existsSync } from "node:fs";
import { confirm, password, select, text } from "@clack/prompts";
import { messageOf } from "../../app.ts";
import { configOf, type Draft, unscoped } from "../../setup/draft.ts";
import {
  type Auth,
  type EnvironmentSpec,
  isEnvironmentName,
  NAME_EXPECTED,
  variableFor,
  withEnvironment,
} from "../../setup/environments.ts";
import { isPlainAndRemote, isServiceUrl, KIND_NAMES, KINDS, type KindName, urlFrom } from "../../setup/init.ts";
import { resolveTyped } from "../../setup/places.ts";
import { answered } from "./shared.ts";

const AUTH_LABELS = {
  token: "A token",
  basic: "A user name and password",
  api_key: "An API key",
  none: "It needs none",
};

const askText = async (options: Parameters<typeof text>[0]) => (await answered(text(options))).trim();

export async function askSignIn(draft: Draft, spec: EnvironmentSpec): Promise<EnvironmentSpec> {
  const ways = KINDS[spec.type].offer.auth;
  const options = ways.map((value) => ({ value, label: AUTH_LABELS[value] }));
  const auth =
    ways.length > 1
      ? await answered(select<Auth>({ message: `How do you sign in to ${KINDS[spec.type].offer.label}?`, options }))
      : "token";
  const bare = { ...spec, auth, username: undefined, secret: undefined };
  if (auth === "none") return bare;
  const validate = (name = "") => (name.trim() ? undefined : "Type the user name.");
  const username =
    auth === "basic" ? await askText({ message: "User name", initialValue: spec.username, validate }) : undefined;
  const kind = auth === "basic" ? "password" : auth;
  const label = { token: "Token", password: "Password", api_key: "API key" }[kind];
  const message = `${label} (saved outside the config; leave it empty to use ${variableFor(draft, bare, kind)})`;
  return { ...bare, username, secret: (await answered(password({ message }))) || undefined };
}

export async function askAuthority(spec: EnvironmentSpec): Promise<EnvironmentSpec> {
  const pathOf = (typed = "") => resolveTyped(typed.trim(), process.env);
  const validate = (typed?: string) => (typed && existsSync(pathOf(typed)) ? undefined : "There is no such file.");
  const path = await askText({ message: "The authority's PEM file", validate });
  return { ...spec, keys: { ...spec.keys, ca_bundle: pathOf(path) } };
}

async function askFiles(draft: Draft, spec: EnvironmentSpec): Promise<EnvironmentSpec> {
  const withPaths = (typed = "") => ({
    ...spec,
    paths: typed.split(",").flatMap((path) => path.trim().replace(/^(["'])(.*)\1$/, "$2") || []),
  });
  function validate(typed?: string): string | undefined {
    try {
      withEnvironment(draft, withPaths(typed));
      return withPaths(typed).paths.length > 0 ? undefined : "Type a file, a folder or a glob.";
    } catch (error) {
      return messageOf(error);
    }
  }
  const message = "Which files, folders or globs? Put commas between several.";
  return withPaths(await askText({ message, placeholder: `such as ${KINDS.files.offer.example}`, validate }));
}

async function askUrl(spec: EnvironmentSpec): Promise<EnvironmentSpec> {
  const { label, example } = KINDS[spec.type].offer;
  const validate = (typed = "") =>
    isServiceUrl(urlFrom(typed)) ? undefined : `Type an address such as ${example}, with no password in it.`;
  const url = urlFrom(
    await askText({
      message: `${label}'s address`,
      placeholder: `such as ${example}`,
      initialValue: spec.url,
      validate,
    }),
  );
  if (!isPlainAndRemote(url)) return { ...spec, url, keys: { ...spec.keys, allow_http: undefined } };
  const message = "That is plain HTTP, so secrets and logs would cross the network unencrypted. Use it anyway?";
  const accepts = await answered(confirm({ message, initialValue: false }));
  return accepts ? { ...spec, url, keys: { ...spec.keys, allow_http: true } } : askUrl({ ...spec, url });
}

export async function askAddress(draft: Draft, spec: EnvironmentSpec): Promise<EnvironmentSpec> {
  if (spec.type === "files") return askFiles(draft, spec);
  if (spec.type === "berserk") {
    const options = [
      { value: true, label: "Through the bzrk CLI", hint: "it must be signed in" },
      { value: false, label: "Over HTTP, with a token" },
    ];
    if (await answered(select({ message: "How do you reach Berserk?", options }))) {
      const profile = await askText({
        message: "Which bzrk profile?",
        placeholder: "Enter for the active one",
        validate: (typed = "") =>
          /^(?:\w[\w.-]*)?$/.test(typed.trim()) ? undefined : "Use letters, digits, dots and dashes.",
      });
      return { name: spec.name, type: spec.type, keys: { profile: profile || undefined } };
    }
  }
  const located = await askUrl(spec);
  const index =
    /search$/.test(spec.type) &&
    (await askText({ message: "Which indices hold the logs?", placeholder: "such as logs-*; Enter for all" }));
  const whole = index === false ? located : { ...located, keys: { ...located.keys, index: index || undefined } };
  return spec.auth ? whole : askSignIn(draft, whole);
}

async function askName(draft: Draft, type: KindName): Promise<string> {
  const instances = configOf(unscoped(draft)).instances.filter(({ table }) => table);
  const hosts = type === "prometheus" ? instances.filter(({ sources }) => sources.logs) : [];
  if (hosts.length > 0) {
    const options = [
      ...hosts.map(({ name }) => ({ value: name, label: `Those of ${name}` })),
      { value: "", label: "Another environment's" },
    ];
    const host = await answered(select({ message: "Whose metrics are these?", options }));
    if (host) return host;
  }
  const taken = instances.map(({ name }) => name);
  const usual = [type === "files" ? "local" : "prod", "staging", "dev"].find((name) => !taken.includes(name));
  const validate = (typed = "") => (isEnvironmentName(typed.trim() || (usual ?? "")) ? undefined : NAME_EXPECTED);
  const name = await askText({
    message: "A name for this environment",
    placeholder: usual,
    defaultValue: usual,
    validate,
  });
  const isFree =
    !taken.includes(name) ||
    (await answered(confirm({ message: `${name} exists. Change its source?`, initialValue: false })));
  return isFree ? name : askName(draft, type);
}

export async function askEnvironment(draft: Draft, offersDemo: boolean): Promise<EnvironmentSpec | "demo"> {
  const kinds = [...new Set<KindName>(["files", ...KIND_NAMES])].map((value) => {
    const { label, hint } = KINDS[value].offer;
    return { value, label, hint };
  });
  const demo = { value: "demo" as const, label: "Nowhere yet: show me the demo", hint: "a simulated shop" };
  const type = await answered(
    select<KindName | "demo">({ message: "Where is your data?", options: offersDemo ? [...kinds, demo] : kinds }),
  );
  return type === "demo" ? type : askAddress(draft, { name: await askName(draft, type), type });
}
