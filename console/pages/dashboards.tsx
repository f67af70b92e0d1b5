import type { Verdict } from "../../src/features/root-cause/verdict.ts";
import type { ScanResult } from "../../src/features/scan/result.ts";
import type { Evidence } from "../../src/query/envelope.ts";
import { useAddress } from "../address.ts";
import { act, useApi, useTool } from "../api.ts";
import { Answer } from "../kit/answer.tsx";
import { useAction } from "../kit/form.tsx";
import { Card, Empty } from "../kit/parts.tsx";
import { ResultView } from "../views/data.tsx";
import { Findings } from "../views/findings.tsx";
import { type Edge, ServiceMap } from "../views/service-map.tsx";
import { Headline } from "../views/verdict.tsx";

type PanelDefinition = { title: string; tool: string; args: object };
type Definition = { description?: string; since?: string; panels: PanelDefinition[] };

const REFRESH_MS = 60_000;

const STARTER = {
  name: "overview",
  description: "Errors and volume across all services.",
  panels: [
    { title: "Errors", tool: "log_histogram", args: { query: "level:(error OR fatal)" } },
    { title: "All lines", tool: "log_histogram" },
    { title: "Errors by service", tool: "errors_by_service" },
    { title: "Lines by level", tool: "top_values", args: { field: "level" } },
  ],
};

function drawn(tool: string, data: object, evidence: Evidence) {
  if (tool === "scan") return <Findings scan={data as ScanResult} />;
  if (tool === "root_cause") return <Headline verdict={data as Verdict} evidence={evidence} />;
  if (tool === "service_map") return <ServiceMap edges={(data as { edges?: Edge[] }).edges ?? []} />;
  return <ResultView data={data} />;
}

function Panel({ panel: { title, tool, args }, since }: { panel: PanelDefinition; since?: string }) {
  const { scope, place } = useAddress();
  const body = { tool, args: { ...place, ...args }, defaults: { since, ...scope }, readOnly: true };
  const result: ReturnType<typeof useTool<object>> = useApi("call", body, REFRESH_MS);
  return (
    <Card title={title} aside={<code>{tool}</code>}>
      <Answer of={result}>{(data, evidence) => drawn(tool, data, evidence)}</Answer>
    </Card>
  );
}

function Dashboard({ name }: { name: string }) {
  const dashboard = useTool<{ definition: Definition }>("get_dashboard", { name });
  return (
    <Answer of={dashboard}>
      {({ definition: { description, since, panels } }) => (
        <>
          {description && <p class="muted">{description}</p>}
          <div class="panels">
            {panels.map((panel) => (
              <Panel key={panel} panel={panel} since={since} />
            ))}
          </div>
        </>
      )}
    </Answer>
  );
}

function FirstDashboard({ onSaved }: { onSaved(): void }) {
  const { place } = useAddress();
  const { run, isBusy, outcome } = useAction();
  const create = () => run(() => act("save_dashboard", { ...place, ...STARTER }).then(onSaved));
  return (
    <>
      <Empty title="No dashboard yet">
        Declare one in the config file, ask your agent to save one, or{" "}
        <button type="button" disabled={isBusy} onClick={create}>
          Create an overview
        </button>
      </Empty>
      {outcome}
    </>
  );
}

export function Dashboards() {
  const { params, href } = useAddress();
  const listed = useTool<{ dashboards: { name: string }[] }>("list_dashboards");
  return (
    <Answer of={listed}>
      {({ dashboards }) => {
        const shown = params.name ?? dashboards[0]?.name;
        if (!shown) return <FirstDashboard onSaved={listed.reload} />;
        return (
          <>
            <nav class="tabs" aria-label="Dashboards">
              {dashboards.map(({ name }) => (
                <a key={name} href={href("/dashboards", { name })} aria-current={name === shown ? "page" : undefined}>
                  {name}
                </a>
              ))}
            </nav>
            <Dashboard name={shown} />
          </>
        );
      }}
    </Answer>
  );
}
