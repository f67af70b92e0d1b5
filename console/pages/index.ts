import type { FunctionComponent } from "preact";
import { Alerts } from "./alerts.tsx";
import { Dashboards } from "./dashboards.tsx";
import { Deployments } from "./deployments.tsx";
import { Investigate } from "./investigate.tsx";
import { Logs } from "./logs.tsx";
import { Runs } from "./runs.tsx";
import { Traces } from "./traces.tsx";

export interface Page {
  readonly path: string;
  readonly title: string;
  readonly view: FunctionComponent;
  /** Which of the pickers apply to it. */
  readonly scope?: "instance" | "window";
}

export const SECTIONS: Readonly<Record<string, readonly Page[]>> = {
  Investigate: [
    { path: "/", title: "Verdict", view: Investigate, scope: "window" },
    { path: "/logs", title: "Logs", view: Logs, scope: "window" },
    { path: "/traces", title: "Traces", view: Traces, scope: "window" },
    { path: "/deployments", title: "Deployments", view: Deployments, scope: "instance" },
  ],
  Monitor: [
    { path: "/dashboards", title: "Dashboards", view: Dashboards, scope: "window" },
    { path: "/alerts", title: "Alerts", view: Alerts, scope: "instance" },
    { path: "/runs", title: "Runs", view: Runs },
  ],
};
