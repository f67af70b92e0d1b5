import { type CallToolResult, type Tool as ListedTool, Server, type ServerContext } from "@modelcontextprotocol/server";
import { type App, type Progress, VERSION } from "../app.ts";
import { servePrompts } from "./prompts.ts";
import { serveResources } from "./resources.ts";

function progressSender({ mcpReq }: ServerContext, app: App): ((update: Progress) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let sent = -1;
  return ({ done, total, message }) => {
    // The protocol wants progress to grow with every notification.
    if (done <= sent) return;
    sent = done;
    const params = { progressToken, progress: done, total, message: app.mask.text(message) };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

/** One server for one connection, of either protocol era. */
export function createServer(app: App, instructions: string): Server {
  const server = new Server(
    { name: "inquest", version: VERSION },
    { capabilities: { tools: {}, prompts: {}, resources: {} }, instructions },
  );
  server.setRequestHandler("tools/list", async () => ({ tools: (await app.listTools()) as ListedTool[] }));
  server.setRequestHandler("tools/call", async ({ params }, context): Promise<CallToolResult> => {
    const options = { capped: true, abort: context.mcpReq.signal, progress: progressSender(context, app) };
    const { envelope, text } = await app.call(params.name, params.arguments ?? {}, options);
    return {
      content: [{ type: "text", text }],
      isError: !envelope.ok,
      ...(app.config.structured && { structuredContent: { ...envelope } }),
    };
  });
  servePrompts(server, app);
  serveResources(server, app);
  return server;
}
