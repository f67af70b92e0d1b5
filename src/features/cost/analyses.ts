// All that the tools load on their first call.
export { recordDecision } from "./decisions.ts";
export { featureCost, projectEconomics } from "./economics.ts";
export { efficiencyInsights, harnessRecommendations } from "./findings.ts";
export { optimizationImpact } from "./impact.ts";
export { generateDashboard } from "./report/dashboard.ts";
export { managementReport } from "./report/pages.ts";
export { costReport, spendOverview } from "./spend.ts";
