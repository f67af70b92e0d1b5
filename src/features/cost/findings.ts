import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { parse } from "smol-toml";
import { packageFile } from "../../config/package-files.ts";
import type { Context } from "../../tools/define.ts";
import { cohortsOf } from "./cohorts.ts";
import { latestDecisions } from "./decisions.ts";
import { ROLLBACK_WHEN } from "./impact.ts";
import { type Filters, filtered, type Ledger, openLedger } from "./ledger.ts";
import { signalsOf } from "./rules.ts";
import { coverageOf, groupsOf, headlineOf, moneyOf, totalsOf } from "./totals.ts";

const VALIDATION_DAYS = 14;
const MOST_FINDINGS = 50;

/** Those with enough evidence first, then by what their cohort costs. An id stays the same from run to run. */
function findingsOf(ledger: Ledger) {
  const ranked = cohortsOf(ledger).flatMap((cohort) => {
    const totals = totalsOf(cohort.entries);
    return signalsOf(cohort, totals).map((signal) => {
      const hash = createHash("sha256").update(JSON.stringify([signal.code, cohort.key, signal.tool]));
      const finding = {
        id: `rec_${hash.digest("hex").slice(0, 16)}`,
        ...signal,
        approvable: signal.observations >= 5 && signal.confidence >= 0.65,
        ...cohort.key,
        cohort_usd: moneyOf(totals, ledger).usd,
      };
      return { finding, usd: totals.usd };
    });
  });
  ranked.sort((a, b) => Number(b.finding.approvable) - Number(a.finding.approvable) || b.usd - a.usd);
  return ranked.map(({ finding }) => finding);
}

export async function recommendationsOf(ledger: Ledger, { config, clock }: Context) {
  const text = await readFile(packageFile("content", "harness-amendments.toml"), "utf8");
  const amendments = parse(text) as Record<string, { risk: string; amendment: string }>;
  const decisions = await latestDecisions(config);
  return findingsOf(ledger).map((finding) => {
    const decided = decisions.get(finding.id);
    const { risk, amendment } = amendments[finding.code] ?? {};
    return {
      ...finding,
      amendment,
      risk,
      status: decided?.decision ?? "proposed",
      decided_at: decided && clock.format(decided.decided_at),
    };
  });
}

export async function efficiencyInsights(filters: Filters, context: Context) {
  const ledger = filtered(await openLedger(context), filters, context);
  const findings = findingsOf(ledger);
  const { total_usd, at_least_usd, unpriced, calls, cache_hit_ratio } = headlineOf(ledger, context);
  const [models, coverage] = [groupsOf(ledger, "model", 5), coverageOf(ledger)];
  return context.fit(MOST_FINDINGS, (n) => ({
    finding_count: findings.length,
    findings: findings.slice(0, n),
    ...{ total_usd, at_least_usd, unpriced, calls, cache_hit_ratio, models, coverage },
  }));
}

export async function harnessRecommendations(filters: Filters, context: Context) {
  const ledger = filtered(await openLedger(context), filters, context);
  const recommendations = await recommendationsOf(ledger, context);
  const coverage = coverageOf(ledger);
  return context.fit(MOST_FINDINGS, (n) => ({
    recommendation_count: recommendations.length,
    recommendations: recommendations.slice(0, n),
    validation_days: VALIDATION_DAYS,
    roll_back_when: ROLLBACK_WHEN,
    coverage,
  }));
}
