import { sum } from '../../platform';
import { type CheckedDay, type Figure, FIGURES } from '../../reconciliation';
import { type Day, isWithin } from './days';
import type { AmountsView, ProviderFiguresView } from './money.view';

export function amountsOf(valueOf: (figure: Figure) => number): AmountsView {
  return Object.fromEntries(FIGURES.map((figure) => [figure, valueOf(figure)])) as Record<Figure, number>;
}

/**
 * Cuts one day out of a provider's statements, which are in order and have days of their own. It gives no amounts unless
 * they cover all of the day that has passed, since a part would look like a difference.
 */
export function providerFiguresOf(day: Day, checks: CheckedDay[], now: Date): ProviderFiguresView {
  const covering = checks.filter(({ startsAt, endsAt }) => startsAt < day.endsAt && endsAt > day.startsAt);
  const quarters = covering.flatMap((check) => check.quarters).filter(({ at }) => isWithin(day, at));
  const totalOf = (name: Figure | 'differenceCount') => sum(quarters, ({ sums }) => sums[name] ?? 0);
  const differenceCount = totalOf('differenceCount');

  let coveredUntil = day.startsAt;
  for (const { startsAt, endsAt } of covering) if (startsAt <= coveredUntil) coveredUntil = endsAt;
  const isWhole = coveredUntil >= day.endsAt;
  if (covering.length === 0 || (!isWhole && coveredUntil <= now))
    return { status: 'unchecked', amounts: null, differenceCount, checkedAt: null };
  return {
    status: isWhole && covering.every(({ isFinal }) => isFinal) ? 'final' : 'provisional',
    amounts: amountsOf(totalOf),
    differenceCount,
    checkedAt: new Date(Math.min(...covering.map(({ checkedAt }) => checkedAt.getTime()))),
  };
}
