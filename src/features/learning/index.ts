import type { Tool } from "../../tools/define.ts";
import { discoveryTools } from "./discovery/tools.ts";
import { savedQueryTools } from "./saved/tools.ts";

export { knownServices } from "./discovery/baseline.ts";
export { savedProvider, savedRevision } from "./saved/tools.ts";

export const learningTools: readonly Tool[] = [...savedQueryTools, ...discoveryTools];
