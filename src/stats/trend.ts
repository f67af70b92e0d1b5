import { linearRegression, sampleCorrelation } from "simple-statistics";

const FEWEST_POINTS = 8;
const WEAKEST_FIT = 0.6;

type Trend =
  | { readonly kind: "too_few" | "weak"; readonly reason: string; readonly r2?: number }
  | { readonly kind: "flat" }
  /** `slope` is per unit of x. */
  | { readonly kind: "rising" | "falling"; readonly r2: number; readonly slope: number };

/** The least-squares line through the points, or why there is none to trust. */
export function fitTrend(points: readonly (readonly [x: number, y: number])[], fewest = FEWEST_POINTS): Trend {
  const [first] = points;
  if (!first || points.length < fewest)
    return { kind: "too_few", reason: `too few points (${points.length}; ${fewest} are needed)` };
  // Sums of squared epoch times would lose the digits that matter.
  const [xs, ys] = [points.map(([x]) => x - first[0]), points.map(([, y]) => y - first[1])];
  if (ys.every((y) => Math.abs(y) <= Math.abs(first[1]) * 1e-12)) return { kind: "flat" };
  const r2 = sampleCorrelation(xs, ys) ** 2;
  if (!(r2 >= WEAKEST_FIT)) return { kind: "weak", reason: `no straight line fits (R² under ${WEAKEST_FIT})`, r2 };
  const { m: slope } = linearRegression(xs.map((x, index) => [x, ys[index] ?? 0]));
  return { kind: slope > 0 ? "rising" : "falling", r2, slope };
}
