/** "1 alert", "2 alerts". */
export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A share of 0.416 as "42%". */
export const wholePercent = (share: number): string => `${Math.round(share * 100)}%`;
