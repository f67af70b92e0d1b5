import { useState } from "preact/hooks";
import { api, useApi } from "../../api.ts";
import { Await } from "../../kit/answer.tsx";
import { Form, useAction, type Values } from "../../kit/form.tsx";
import { Card, Notice } from "../../kit/parts.tsx";
import { useChange } from "./change.ts";

type ConfigFile = { path: string; exists: boolean; version: string; text: string; problem?: string };
type Pending = { files: string[]; digest: string; risky: { setting: string; risk: string }[] };

function Trust({ pending: { files, digest, risky }, onDone }: { pending: Pending; onDone(): void }) {
  const { run, isBusy, outcome } = useAction();
  const trust = () => run(() => api("trust", { digest }).finally(onDone));
  return (
    <Card title="This config is not trusted">
      <p>It was found in this folder, so someone else may have written it. Saving does not trust it. Trust allows:</p>
      <ul>
        {risky.map(({ setting, risk }) => (
          <li key={setting}>
            <code>{setting}</code>, which can {risk}
          </li>
        ))}
        <li>sending the secrets that it names to any URL in it</li>
      </ul>
      <p class="muted">This covers {files.join(", ")}.</p>
      <button type="button" disabled={isBusy} onClick={trust}>
        Trust it as it is now
      </button>
      {outcome}
    </Card>
  );
}

/** What is typed and not saved. It outlives the page, and keeps its version so that it overwrites no newer file. */
let unsaved: { text: string; version: string } | undefined;

const warn = (event: Event) => event.preventDefault();

function hold(edit?: typeof unsaved): void {
  unsaved = edit;
  (edit ? addEventListener : removeEventListener)("beforeunload", warn);
}

export function ConfigFilePage() {
  const file = useApi<ConfigFile>("config_file");
  const review = useApi<{ pending?: Pending }>("trust_review");
  const { change, refresh } = useChange(file, review);
  const [loads, setLoads] = useState(0);
  const [wasUnsaved] = useState(unsaved !== undefined);
  const pending = review.value?.pending;
  async function send({ text = "", only }: Values, loaded: string) {
    const version = unsaved?.version ?? loaded;
    if (only) return api("validate_file", { text, version }).then(() => "It is valid. Nothing was saved.");
    const said = await change("save_file", { text, version });
    hold();
    return said;
  }
  function loadAgain() {
    if (unsaved && !confirm("Drop your unsaved edit?")) return;
    hold();
    setLoads(loads + 1);
    refresh();
  }
  const others = (
    <>
      <button type="submit" name="only" value="validate">
        Validate
      </button>
      <button type="button" onClick={loadAgain}>
        Load again
      </button>
    </>
  );
  return (
    <>
      {pending && <Trust pending={pending} onDone={refresh} />}
      <Await of={file}>
        {({ path, exists, version, text, problem }) => (
          <Card title={exists ? "The file" : "A new file"} aside={<code>{path}</code>}>
            {problem && <Notice tone="bad">{problem}</Notice>}
            {unsaved && wasUnsaved && <Notice tone="warn">This is your unsaved edit. "Load again" drops it.</Notice>}
            <Form key={loads} class="stack" submit="Save" others={others} onSubmit={(values) => send(values, version)}>
              <textarea
                key={version}
                aria-label="Config"
                name="text"
                rows={22}
                spellcheck={false}
                defaultValue={unsaved?.text ?? text}
                onInput={({ currentTarget }) =>
                  hold({ text: currentTarget.value, version: unsaved?.version ?? version })
                }
              />
              <small>Secrets are shown masked, and a line that you leave alone keeps its real value.</small>
            </Form>
          </Card>
        )}
      </Await>
    </>
  );
}
