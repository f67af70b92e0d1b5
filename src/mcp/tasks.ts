// Tasks exist in the SDK only as an extension of protocol 2026-07-28. For any other client, the tool itself
// handles `as_task`.
import type { CallToolResult, ServerContext } from "@modelcontextprotocol/server";
import { declaresTasksExtension, InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import type { App, Progress } from "../app.ts";

type Call = (
  args: object,
  options: { abort: AbortSignal; progress(update: Progress): void },
) => Promise<CallToolResult>;

const KEPT_MS = 3_600_000;
const POLL_MS = 2000;

const createStore = () => new InMemoryTaskStore();

export function tasksOf(app: App) {
  // Over HTTP each request has a server of its own, so the tasks are kept with their caller.
  const store = app.memory.of(createStore);
  const extension = new TasksExtension(store, { defaultTtlMs: KEPT_MS, defaultPollIntervalMs: POLL_MS });
  return {
    extension,
    /** The handle of a task that runs `call`, if the request asks for one and its client can follow it. */
    async start(name: string, args: Record<string, unknown>, context: ServerContext, call: Call) {
      const isAsked = String(args.as_task) === "true" && app.catalogue.has(name);
      if (!isAsked || !app.catalogue.tool(name).input.as_task || !declaresTasksExtension(context)) return undefined;
      const task = await extension.create(context);
      const handle = store.handle(task.taskId);
      const progress = ({ message }: Progress) => void handle.status(app.mask.text(message)).catch(() => {});
      // Settling fails only for a task that was cancelled or has expired.
      call({ ...args, as_task: false }, { abort: handle.signal, progress })
        .then((result) => handle.complete(result))
        .catch(() => {});
      return task;
    },
  };
}
