import type { Monitors } from "../../config/sections/monitors.ts";
import type { Context } from "../../tools/define.ts";
import type { Saving } from "./alerts.ts";
import { findMonitor, saveMonitor } from "./definitions.ts";
import { callStep, type StepScope } from "./steps.ts";
import { listNotingUnfiled } from "./unfiled.ts";
import { confirmSteps } from "./workflows.ts";

export async function listDashboards(context: Context) {
  const dashboards = (await listNotingUnfiled("dashboard", context)).map(({ name, from, definition }) => ({
    name,
    description: definition.description,
    panels: definition.panels.map(({ title }) => title).join(", "),
    from,
  }));
  return { dashboards };
}

export async function getDashboard(name: string, context: Context) {
  const { from, definition } = await findMonitor("dashboard", name, context);
  return { name, from, definition };
}

export async function viewDashboard({ name, since, until }: StepScope & { name: string }, context: Context) {
  const { definition } = await findMonitor("dashboard", name, context);
  const scope = { since: since ?? definition.since, until };
  const panels = definition.panels.map(async ({ title, ...step }) => {
    const { data, error, evidence } = (await callStep(step, scope, context.invoke)).envelope;
    const status = error ? "failed" : evidence.status;
    const problem = status === "complete" ? undefined : (error?.message ?? evidence.notes[0]);
    if (status !== "complete") context.evidence.doubt("partial", `The panel "${title}" is ${status}.`);
    return { title, tool: step.tool, status, problem, window: evidence.window ?? undefined, data: data ?? undefined };
  });
  return { name, panels: await Promise.all(panels) };
}

export async function saveDashboard(
  { name, overwrite, ...definition }: Saving & Monitors["dashboard"],
  context: Context,
) {
  await confirmSteps(definition.panels, { since: definition.since }, context);
  return saveMonitor("dashboard", { name, overwrite, definition }, context);
}
