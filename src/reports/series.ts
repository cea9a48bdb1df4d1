import { groupBy, present, sum } from '../platform';

const MAX_STEPS = 120;
const [MINUTE, HOUR, DAY] = [60, 3_600, 86_400];
const ROUND_STEPS = [1, 2, 5, 10, 30, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY];

/** How much there was of something in one second: of the epoch, or of a wait. */
export interface Tally {
  second: number;
  count: number;
}

/** Adds each line's tallies up in steps of a round length, the same for all lines and with none left out. */
export function seriesOf<Line extends string>(lines: Record<Line, Tally[]>) {
  const all = Object.entries<Tally[]>(lines);
  let [first, last] = [Infinity, -Infinity];
  for (const [, tallies] of all)
    for (const { second } of tallies) [first, last] = [Math.min(first, second), Math.max(last, second)];

  const least = (last - first) / MAX_STEPS;
  const stepSeconds = ROUND_STEPS.find((step) => step >= least) ?? Math.ceil(least / DAY) * DAY;
  const stepOf = (second: number) => Math.floor(second / stepSeconds);
  const byStep = all.map(
    ([name, tallies]) => [name, groupBy(tallies, ({ second }) => stepOf(second))] as const,
  );
  const series: ({ at: Date } & Record<Line, number>)[] = [];
  for (let step = stepOf(first); step <= stepOf(last); step++) {
    const counts = byStep.map(([name, steps]) => [name, sum(steps.get(step) ?? [], ({ count }) => count)]);
    series.push({
      at: new Date(step * stepSeconds * 1_000),
      ...(Object.fromEntries(counts) as Record<Line, number>),
    });
  }
  return { stepSeconds, series };
}

/** The least second within which this share of the counts lies. The tallies are in order, and there is at least one. */
export function percentile(tallies: Tally[], share: number): number {
  let left = Math.ceil(share * sum(tallies, ({ count }) => count));
  return present(tallies.find(({ count }) => (left -= count) <= 0)).second;
}

export function added<Name extends string>(
  rows: Record<NoInfer<Name>, number>[],
  names: Name[],
): Record<Name, number> {
  return Object.fromEntries(names.map((name) => [name, sum(rows, (row) => row[name])])) as Record<
    Name,
    number
  >;
}
