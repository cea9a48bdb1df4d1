import ipaddr from 'ipaddr.js';
import { isIPv4 } from 'node:net';

/** What a limit counts an address as. One IPv6 subscriber has a whole /64 to choose addresses from. */
export function networkOf(address: string): string {
  if (isIPv4(address)) return address;
  if (!ipaddr.isValid(address)) return 'unknown';
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.toString();
  return `${new ipaddr.IPv6([...parsed.parts.slice(0, 4), 0, 0, 0, 0]).toString()}/64`;
}
