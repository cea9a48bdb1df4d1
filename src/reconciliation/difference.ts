import type { GateImage, Inspection } from '../gate';

/**
 * Says how an open gate differs from MySQL, which was read `before` and `after` the gate was inspected.
 *
 * MySQL's counters only grow, so a right gate has reached the earlier reading, and with none of its
 * entries in the journal it has not passed the later one. That holds in a rush too. While entries are
 * in flight, settlement compares each with the row, which catches a gate that is ahead.
 */
export function differenceOf(gate: Inspection, before: GateImage, after: GateImage): string | undefined {
  let unchanged = gate.idle;
  for (const [name, least] of Object.entries(before.counters)) {
    const [value, most = least] = [gate[name], after.counters[name]];
    if (typeof value !== 'number' || value < least || (gate.idle && value > most)) {
      return `${name} was ${String(value)} in Redis and ${most} in MySQL`;
    }
    unchanged &&= least === most;
  }
  if (before.counters.version === after.counters.version && gate.terms !== JSON.stringify(after.terms)) {
    return 'the terms in Redis were not those in MySQL';
  }
  if (unchanged && gate.markCount !== after.markCount) {
    return `Redis knew of ${gate.markCount} winners and MySQL of ${after.markCount}`;
  }
  return undefined;
}
