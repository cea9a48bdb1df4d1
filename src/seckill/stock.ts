import { keepQuiet } from '../gate';
import { groupBy, sum } from '../platform';
import { makesOffers } from './raffles/ticket-terms';
import type { Release, Sale, SaleStatus } from './sale.entities';

/** A sale with its releases, which is all that it takes to count its stock at any time. */
export class Stock {
  constructor(
    readonly sale: Sale,
    public releases: Release[],
  ) {}

  static join(this: void, sales: Sale[], releases: Release[]): Stock[] {
    const bySale = groupBy(releases, ({ saleId }) => saleId);
    return sales.map((sale) => new Stock(sale, bySale.get(sale.id) ?? []));
  }

  get loaded(): number {
    return sum(this.releases, ({ quantity }) => quantity);
  }

  timeOf(release: Release): Date {
    return release.at ?? this.sale.startsAt;
  }

  /** When the first buyers may buy: those with early access, if there are any. */
  get opensAt(): Date {
    return new Date(this.sale.startsAt.getTime() - this.sale.earlySeconds * 1_000);
  }

  /** When its units can first be bought. The opening stock is there for early access. */
  dueTimeOf(release: Release): Date {
    const time = this.timeOf(release);
    return this.sale.earlySeconds > 0 && time <= this.sale.startsAt && time > this.opensAt
      ? this.opensAt
      : time;
  }

  isReleased(release: Release, atMs: number): boolean {
    return this.dueTimeOf(release).getTime() <= this.countingTimeMs(atMs);
  }

  released(atMs: number): number {
    return sum(this.releases, (release) => (this.isReleased(release, atMs) ? release.quantity : 0));
  }

  available(atMs: number): number {
    const { removed, taken, returned } = this.sale;
    return this.released(atMs) - removed - taken + returned;
  }

  nextReleaseAt(atMs: number): Date | null {
    // For the public, the opening stock is still to come during early access.
    const coming = this.releases.filter((release) => +this.timeOf(release) > this.countingTimeMs(atMs));
    const nextMs = Math.min(...coming.map((release) => this.timeOf(release).getTime()));
    return nextMs < this.sale.endsAt.getTime() && !this.sale.closedAt ? new Date(nextMs) : null;
  }

  /** The units that the public gets at `time`. Of releases that early access has opened, that is only what is left. */
  unitsComingAt(time: Date, atMs: number): number {
    const releases = this.releases.filter((release) => +this.timeOf(release) === +time);
    const units = sum(releases, ({ quantity }) => quantity);
    const isOpenEarly = releases.some((release) => this.isReleased(release, atMs));
    return isOpenEarly ? Math.min(units, this.available(atMs)) : units;
  }

  /** For the public, or for a buyer who is in these groups. */
  status(atMs: number, groups?: string[]): SaleStatus {
    const { closedAt, endsAt, pausedAt, earlyGroup } = this.sale;
    const startsAt = earlyGroup !== null && groups?.includes(earlyGroup) ? this.opensAt : this.sale.startsAt;
    if (closedAt || atMs >= endsAt.getTime()) return 'ended';
    if (atMs < startsAt.getTime()) return 'scheduled';
    return pausedAt ? 'paused' : 'open';
  }

  /** Whether its free units belong to tickets. */
  isWaitedFor(atMs: number): boolean {
    return this.sale.waitingCount > 0 && makesOffers(this.sale, atMs);
  }

  /**
   * Until when no purchase can win unless the sale is changed, or 0 if one can now. Its end does not count, since
   * a purchase that was admitted before it may still be settled.
   */
  shutUntilMs(atMs: number): number {
    const { closedAt, pausedAt, waitingCount } = this.sale;
    if (closedAt || pausedAt || waitingCount > 0) return Infinity;
    if (atMs < this.opensAt.getTime()) return this.opensAt.getTime();
    if (this.available(atMs) > 0) return 0;
    const coming = this.releases.filter((release) => !this.isReleased(release, atMs));
    const nextMs = Math.min(...coming.map((release) => this.dueTimeOf(release).getTime()));
    return nextMs < this.sale.endsAt.getTime() ? nextMs : Infinity;
  }

  /** Call it before an operator's change, which may open the sale again. */
  beginEdit(now: Date): void {
    this.keepQuiet(this.shutUntilMs(now.getTime()), now);
    this.countAt(now.getTime());
    this.sale.version++;
    this.sale.editedAt = now;
  }

  /** Only a sale with a gate is ever refused from memory. */
  keepQuiet(shutUntilMs: number, now: Date): void {
    if (this.sale.strategy === 'redis') keepQuiet(this.sale, shutUntilMs, now);
  }

  isVisible(atMs: number): boolean {
    return atMs >= (this.sale.visibleAt?.getTime() ?? 0);
  }

  /** If nothing is available, notes that in the open releases that had not sold out before, and returns those. */
  noteSoldOut(atMs: number): Release[] {
    if (this.available(atMs) > 0) return [];
    const releases = this.releases.filter((release) => !release.soldOutAt && this.isReleased(release, atMs));
    for (const release of releases) release.soldOutAt = new Date(atMs);
    return releases;
  }

  /** When its last release sold out. One that a sale ended before does not count. */
  soldOutAt(atMs: number): Date | null {
    const releases = this.releases.filter(
      (each) => this.status(atMs) !== 'ended' || this.isReleased(each, atMs),
    );
    if (releases.length === 0 || releases.some(({ soldOutAt }) => !soldOutAt)) return null;
    return new Date(Math.max(...releases.map(({ soldOutAt }) => Number(soldOutAt))));
  }

  /** Notes that stock was counted as of this time. */
  countAt(atMs: number): void {
    this.sale.stockAt = new Date(this.countingTimeMs(atMs));
  }

  /** The clock that opens releases stops when the sale ends or is closed, and never goes back. */
  private countingTimeMs(atMs: number): number {
    const { endsAt, closedAt, stockAt } = this.sale;
    const lastMs = Math.min(endsAt.getTime() - 1, closedAt?.getTime() ?? Infinity);
    return Math.max(Math.min(atMs, lastMs), stockAt.getTime());
  }
}
