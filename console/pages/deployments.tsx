import { useAddress } from "../address.ts";
import { useTool } from "../api.ts";
import { Answer, Await, Shown } from "../kit/answer.tsx";
import { Field, Form } from "../kit/form.tsx";
import { Badge, Card, type Column, Empty, Facts, Table } from "../kit/parts.tsx";
import { ResultView } from "../views/data.tsx";

interface Row {
  readonly namespace: string;
  readonly deployment: string;
  readonly status: string;
  readonly replicas?: string;
  readonly facts?: string;
  readonly missing_evidence?: string;
  readonly runbook?: string;
}

interface Health {
  readonly status: string;
  readonly counts: Record<string, number>;
  readonly deployments: readonly Row[];
  readonly other_alerts?: readonly unknown[];
}

const COLUMNS: Column<Row>[] = [
  { title: "Status", class: "tight", cell: ({ status }) => <Badge word={status} /> },
  { title: "Deployment", class: "tight", cell: ({ deployment }) => <strong>{deployment}</strong> },
  { title: "Namespace", class: "tight", cell: ({ namespace }) => namespace },
  { title: "Available", class: "number", cell: ({ replicas }) => replicas },
  {
    title: "Why",
    class: "wide",
    cell: ({ facts, missing_evidence }) => [facts, missing_evidence].filter(Boolean).join("; "),
  },
  { title: "Runbook", class: "tight", cell: ({ runbook }) => <span class="muted">{runbook}</span> },
];

function Cluster({ name }: { name: string }) {
  const { place, params } = useAddress();
  const health = useTool<Health>("cluster_health", {
    ...place,
    cluster_name: name,
    namespace: params.namespace,
    limit: 1000,
  });
  const status = health.value?.data?.status;
  return (
    <Card title={name} aside={status && <Badge word={status} />}>
      <Answer of={health}>
        {({ counts, deployments, other_alerts = [] }) => (
          <>
            <Facts facts={counts} />
            <Table rows={deployments} columns={COLUMNS} />
            {other_alerts.length > 0 && <ResultView data={{ other_alerts }} />}
          </>
        )}
      </Answer>
    </Card>
  );
}

function KnownClusters() {
  const known = useTool<{ deployments: { cluster_name: string }[] }>("list_deployments", useAddress().place);
  return (
    <Await of={known}>
      {(envelope) => {
        const { data, error } = envelope;
        const names = [...new Set(data?.deployments.map(({ cluster_name }) => cluster_name))];
        if (names.length > 0)
          return <Shown envelope={envelope}>{() => names.map((name) => <Cluster key={name} name={name} />)}</Shown>;
        return (
          <Empty title="Name a cluster">
            Health comes from Prometheus, and the list of clusters from an inventory. {error?.message}
          </Empty>
        );
      }}
    </Await>
  );
}

export function Deployments() {
  const { params, change } = useAddress();
  const { cluster, namespace } = params;
  return (
    <>
      <Form
        key={`${cluster}/${namespace}`}
        class="search"
        submit="Show"
        onSubmit={(values) => change({ cluster: values.cluster, namespace: values.namespace })}
      >
        <Field label="Cluster" name="cluster" defaultValue={cluster} placeholder="Every known cluster" />
        <Field label="Namespace" name="namespace" defaultValue={namespace} placeholder="Every namespace" />
      </Form>
      {cluster ? <Cluster name={cluster} /> : <KnownClusters />}
    </>
  );
}
