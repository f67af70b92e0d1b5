import ipaddr from "ipaddr.js";
import { InquestError } from "../app.ts";

export { hostOf, isInRange, isLoopbackHost } from "../net/addresses.ts";

/** Each entry as a CIDR; a bare address is a range of one. */
export function rangesOf(entries: readonly string[], setting: string): string[] {
  return entries.map((entry) => {
    const range = entry.includes("/") ? entry : `${entry}/${entry.includes(":") ? 128 : 32}`;
    if (ipaddr.IPv4.isValidCIDRFourPartDecimal(range) || ipaddr.IPv6.isValidCIDR(range)) return range;
    throw new InquestError("config", "invalid_config", `${setting}: "${entry}" is not a range such as 10.0.0.0/8.`);
  });
}
