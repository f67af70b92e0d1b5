import { formatDuration } from "../../query/duration.ts";
import type { Window } from "../../query/plan.ts";
import { type Signal, UNNAMED } from "../../query/records.ts";
import type { Suspect } from "./rank.ts";
import type { Brief } from "./report.ts";
import type { Verdict } from "./verdict.ts";

/** The calls that check a suspect: each one shows evidence of the kind that made it one. */
export function nextCalls({ service, findings }: Suspect, trouble: Window, window: Window, brief: Brief) {
  const { observations, firstError, clock } = brief;
  const calls: Verdict["next"] = [];
  const during = ({ from, to }: Window) => ({ since: clock.format(from), until: clock.format(to) });
  const sends = (signal: Signal) =>
    observations.activity.find((one) => one.signal === signal && one.service === service);
  const [{ fault }] = findings;
  const named: Record<string, string> = service === UNNAMED ? {} : { service };

  if (firstError)
    calls.push({ tool: "context_around", args: { ref: firstError.ref }, why: "what led to the first error" });
  if (firstError?.trace_id) {
    const args = { trace_id: firstError.trace_id, ...during(window) };
    calls.push({ tool: "trace_request", args, why: "that request across services" });
  } else if (sends("spans") && fault === "errors") {
    calls.push({ tool: "trace_find_errors", args: { ...named, ...during(trouble) }, why: "its failing requests" });
  }
  if (sends("spans") && fault === "latency")
    calls.push({ tool: "trace_find_slow", args: { ...named, ...during(trouble) }, why: "where its time goes" });
  // Time in transit is outside a service's own spans.
  if (sends("spans") && (fault === "network" || fault === "broken_path" || fault === "silence"))
    calls.push({ tool: "service_map", args: { ...named, ...during(trouble) }, why: "its callers and callees" });

  const own = observations.metrics.filter((one) => one.service === service);
  const moved = findings.find(({ measure }) => own.some(({ metric }) => metric === measure));
  if (moved) {
    const whole = { from: observations.slots[0]?.from ?? window.from, to: window.to };
    const args = { metric: moved.measure, ...during(whole) };
    calls.push({ tool: "metric_series", args, why: "that metric in every service" });
  }
  if (sends("logs")) {
    const args = {
      split_at: clock.format(trouble.from),
      window: formatDuration(Math.max(1000, trouble.to - trouble.from)),
      query: service === UNNAMED ? "*" : `service:${JSON.stringify(service)}`,
      // With no error to its name, what changed is in its warnings and its other lines.
      ...(firstError?.service !== named.service || !firstError ? { errors_only: false } : {}),
    };
    calls.push({ tool: "compare_periods", args, why: "what changed in its logs" });
  }
  return calls;
}
