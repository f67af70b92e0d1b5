export * from "./access.ts";
export { behaviourTools } from "./behaviour/tools.ts";
export * from "./model.ts";

export const loadMcpCalls = () => import("./mcp-calls.ts");
export const loadLauncher = () => import("./launcher.ts");
export const loadTranscriptIndex = () => import("./transcripts/cache.ts");
