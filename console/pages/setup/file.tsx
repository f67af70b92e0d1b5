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

export function ConfigFilePage() {
  const file = useApi<ConfigFile>("config_file");
  const review = useApi<{ pending?: Pending }>("trust_review");
  const { change, refresh } = useChange(file, review);
  const [loads, setLoads] = useState(0);
  const pending = review.value?.pending;
  function send({ text = "", only }: Values, version: string) {
    if (only) return api("validate_file", { text, version }).then(() => "It is valid. Nothing was saved.");
    return change("save_file", { text, version });
  }
  function loadAgain() {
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
            <Form key={loads} class="stack" submit="Save" others={others} onSubmit={(values) => send(values, version)}>
              <textarea
                key={version}
                aria-label="Config"
                name="text"
                rows={22}
                spellcheck={false}
                defaultValue={text}
              />
              <small>Secrets are shown masked, and a line that you leave alone keeps its real value.</small>
            </Form>
          </Card>
        )}
      </Await>
    </>
  );
}
