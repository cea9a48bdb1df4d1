import { Refusal, refuse, type Result, sum } from '../platform';
import type { Release } from './sale.entities';
import type { RemovalDto } from './sales.dto';
import type { Stock } from './stock';

/** Units that had not gone on sale, and the releases that are smaller for it. */
export interface Cut {
  units: number;
  releases: Release[];
}

/**
 * Takes units off a sale. Those that are still to come leave their release, so that no count is ever negative.
 * Those that are on sale are counted as `removed`.
 */
export function removeUnits(stock: Stock, { quantity, releaseId }: RemovalDto, now: Date): Result<Cut> {
  const release = releaseId === undefined ? undefined : comingRelease(stock, releaseId, now);
  if (release instanceof Refusal) return release;
  const sources = release ? [release] : comingOpeningStock(stock, now);
  const most = sum(sources, (each) => each.quantity) + (release ? 0 : stock.available(+now));
  if (quantity > most) return refuse('insufficient_stock', `At most ${most} can be removed.`);
  const cut = cutFrom(stock, sources, quantity, now);
  stock.sale.removed += quantity - cut.units;
  return cut;
}

/** For a sale whose stock is to come once more: what was removed while it was on sale leaves its first releases. */
export function cutRemoved(stock: Stock, now: Date): Cut {
  const inOrder = stock.releases.toSorted((a, b) => +stock.timeOf(a) - +stock.timeOf(b));
  const cut = cutFrom(stock, inOrder, stock.sale.removed, now);
  stock.sale.removed -= cut.units;
  return cut;
}

export function comingRelease(stock: Stock, id: string, now: Date): Result<Release> {
  const release = stock.releases.find((each) => each.id === id);
  if (!release) return refuse('not_found');
  return stock.isReleased(release, +now)
    ? refuse('invalid_state', 'The release has already opened.')
    : release;
}

function comingOpeningStock(stock: Stock, now: Date): Release[] {
  return stock.releases.filter(
    (release) => stock.timeOf(release) <= stock.sale.startsAt && !stock.isReleased(release, +now),
  );
}

/** A release that loses all its units is deleted. */
export function cutFrom(stock: Stock, sources: Release[], wanted: number, now: Date): Cut {
  const cut: Cut = { units: 0, releases: [] };
  for (const release of sources) {
    const units = Math.min(release.quantity, wanted - cut.units);
    if (units === 0) break;
    if (units === release.quantity) release.deletedAt = now;
    else release.quantity -= units;
    cut.units += units;
    cut.releases.push(release);
  }
  stock.releases = stock.releases.filter(({ deletedAt }) => !deletedAt);
  return cut;
}
