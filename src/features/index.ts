import type { Config } from "../config/schema.ts";
import type { CatalogueEntry, Prompt, Resources, ToolProvider } from "../tools/define.ts";
import { behaviourTools } from "./agents/index.ts";
import { canonloomTools } from "./canonloom/index.ts";
import { changeTools } from "./changes/index.ts";
import { clusterTools } from "./cluster-tools/index.ts";
import { costTools } from "./cost/index.ts";
import { doctorTools } from "./doctor/index.ts";
import { driftTools } from "./drift/index.ts";
import { guideTools } from "./guides/index.ts";
import { infraTools } from "./infra/index.ts";
import { suggestIngestion } from "./ingestion/index.ts";
import { inspectTools } from "./inspect/index.ts";
import { instanceTools } from "./instances/index.ts";
import { knowledgeTools, skillResources } from "./knowledge/index.ts";
import { kubePrompts, kubeResources, kubeTools } from "./kube/index.ts";
import { learningTools, savedProvider } from "./learning/index.ts";
import { logTools } from "./logs/index.ts";
import { monitorTools } from "./monitors/index.ts";
import { nativeQueryTools, runResources } from "./native-query/index.ts";
import { patternTools } from "./patterns/index.ts";
import { investigationPrompts, withOwnPrompts } from "./prompts/index.ts";
import { questionTools } from "./questions/index.ts";
import { rootCauseTools } from "./root-cause/index.ts";
import { scanPrompts, scanTools } from "./scan/index.ts";
import { traceTools } from "./traces/index.ts";

export const TOOLS: readonly CatalogueEntry[] = [
  ...rootCauseTools,
  ...scanTools,
  ...logTools,
  ...patternTools,
  ...traceTools,
  ...changeTools,
  ...questionTools,
  ...infraTools,
  ...inspectTools,
  ...instanceTools,
  ...doctorTools,
  ...kubeTools,
  ...behaviourTools,
  ...knowledgeTools,
  ...guideTools,
  ...costTools,
  suggestIngestion,
  ...driftTools,
  ...canonloomTools,
  ...nativeQueryTools,
  ...learningTools,
  ...monitorTools,
];

export const TOOL_PROVIDERS: readonly ToolProvider[] = [savedProvider, clusterTools];

export const promptsOf = (config: Config): readonly Prompt[] =>
  withOwnPrompts([...scanPrompts, ...investigationPrompts, ...kubePrompts], config);

export const RESOURCES: readonly Resources[] = [kubeResources, skillResources, runResources];
