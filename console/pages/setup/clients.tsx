import { useState } from "preact/hooks";
import type { ClientState, Installed } from "../../../src/setup/clients/index.ts";
import { api, useApi } from "../../api.ts";
import { Await } from "../../kit/answer.tsx";
import { Choice, useAction, useFocus } from "../../kit/form.tsx";
import { Badge, Card, type Column, RowButton, Table } from "../../kit/parts.tsx";

const WAYS: Record<string, string> = {
  "Start this install": "local",
  "Start the inquest on PATH": "path",
  "Use the background server": "shared",
};

function Entry({ chosen: { client, scope, title }, onDone }: { chosen: ClientState; onDone(): void }) {
  const [via, setVia] = useState("local");
  const preview = useApi<Installed>("connect_client", { client, scope, via, dryRun: true });
  const { run, isBusy, outcome } = useAction();
  async function connect() {
    const { file, backup } = await api<Installed>("connect_client", { client, scope, via, dryRun: false });
    onDone();
    preview.reload();
    return `Wrote ${file}${backup ? ` (backup: ${backup})` : ""}. Restart ${title} to use it.`;
  }
  return (
    <Card title={`${title}, ${scope} scope`}>
      <div class="form" ref={useFocus<HTMLDivElement>(true)}>
        <Choice
          label="How it reaches Inquest"
          options={Object.keys(WAYS)}
          onChange={(event) => setVia(WAYS[event.currentTarget.value] ?? via)}
        />
      </div>
      <Await of={preview}>
        {({ file, action, snippet, notes }) => (
          <>
            <figure>
              <figcaption>{action === "unchanged" ? `${file} already has:` : `${file} gets:`}</figcaption>
              <pre>{snippet}</pre>
            </figure>
            {notes.length > 0 && <p class="muted">{notes.join(" ")}</p>}
            <div class="actions">
              <button type="button" class="primary" disabled={isBusy} onClick={() => run(connect)}>
                Write it
              </button>
              <button
                type="button"
                onClick={() => run(() => navigator.clipboard.writeText(snippet).then(() => "Copied."))}
              >
                Copy
              </button>
            </div>
          </>
        )}
      </Await>
      {outcome}
    </Card>
  );
}

export function Clients() {
  const listed = useApi<{ clients: ClientState[] }>("clients");
  const [chosen, choose] = useState<ClientState>();
  function show(client: ClientState) {
    choose(client);
    scrollTo(0, 0);
  }
  const columns: Column<ClientState>[] = [
    { title: "Client", class: "tight", cell: ({ title }) => <strong>{title}</strong> },
    { title: "Scope", class: "tight", cell: ({ scope }) => scope },
    { title: "File", class: "wide", cell: ({ file, problem }) => problem ?? <code>{file}</code> },
    {
      title: "State",
      class: "tight",
      cell: ({ connected }) =>
        connected ? <Badge word={`connected by ${connected}`} tone="good" /> : <span class="muted">not connected</span>,
    },
    {
      title: "Actions",
      cell: (row) => <RowButton label="Connect" of={`${row.title}, ${row.scope}`} onClick={() => show(row)} />,
    },
  ];
  return (
    <>
      {chosen && <Entry key={chosen} chosen={chosen} onDone={listed.reload} />}
      <Card title="MCP clients" aside="You see the entry before it is written">
        <Await of={listed}>{({ clients }) => <Table rows={clients} columns={columns} />}</Await>
      </Card>
    </>
  );
}
