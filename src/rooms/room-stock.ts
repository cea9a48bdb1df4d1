import { present, sum } from '../platform';
import { audienceView, type Stock } from '../seckill';
import type { Room } from './room.entity';

/** Until buyers have shown what they take, each is expected to take their limit, but no more than this. */
const MOST_UNITS_EXPECTED = 5;
/** That guess counts for as much as this many buyers. */
const GUESS_WEIGHT = 5;
/** The passes' clock stands still once no worker has moved it on for this long, so an outage costs nobody their turn. */
const LONGEST_TICK_MS = 3_000;

/** A room's sales at one moment, taken together. */
export class RoomStock {
  /** Those that have not ended. */
  readonly live: Stock[];
  /** When the main lane starts, and when the early one does. */
  readonly startsAtMs: number;
  readonly earlyAtMs: number;
  /** Those from which someone who is called can buy now. */
  private readonly open: Stock[];
  /** Early access counts only until the main lane has started, since from then on anybody may be called. */
  private readonly isEarly: boolean;

  constructor(
    readonly stocks: Stock[],
    readonly atMs: number,
    { mainShuffled }: Room,
  ) {
    this.live = stocks.filter((stock) => stock.status(atMs) !== 'ended');
    const timed = this.live.length > 0 ? this.live : stocks;
    this.startsAtMs = Math.min(...timed.map(({ sale }) => sale.startsAt.getTime()));
    this.earlyAtMs = Math.min(...timed.map(({ opensAt }) => opensAt.getTime()));
    this.isEarly = mainShuffled === null && atMs < this.startsAtMs;
    this.open = this.live.filter(
      (stock) => stock.isVisible(atMs) && !stock.sale.pausedAt && atMs >= this.opensAtMsOf(stock),
    );
  }

  get terms() {
    return present(audienceView(present(this.live[0] ?? this.stocks[0]).sale).waitingRoom);
  }

  get isVisible(): boolean {
    return this.stocks.some((stock) => stock.isVisible(this.atMs));
  }

  get takesPlaces(): boolean {
    return this.atMs >= (this.terms.opensAt?.getTime() ?? 0);
  }

  get isOpen(): boolean {
    return this.open.length > 0;
  }

  get isPaused(): boolean {
    return !this.isOpen && this.live.some(({ sale }) => sale.pausedAt);
  }

  get needsChallenge(): boolean {
    return this.live.some(({ sale }) => sale.challengedAt);
  }

  get freeUnits(): number {
    return sum(this.open, (stock) => stock.available(this.atMs));
  }

  /** The units that cannot be bought now and will be, by the time at which they come. */
  get comingUnits(): [atMs: number, units: number][] {
    return this.live.flatMap((stock) => {
      const fromMs = Math.max(this.opensAtMsOf(stock), this.atMs);
      const releases = stock.releases.filter((release) => !stock.isReleased(release, this.atMs));
      const coming: RoomStock['comingUnits'] = releases.map((release) => [
        Math.max(stock.dueTimeOf(release).getTime(), fromMs),
        release.quantity,
      ]);
      if (!this.open.includes(stock)) coming.push([fromMs, stock.available(this.atMs)]);
      return coming.filter(([atMs, units]) => units > 0 && atMs < stock.sale.endsAt.getTime());
    });
  }

  /** Whoever may buy from one of its sales may join. */
  admits(groups: string[]): boolean {
    return this.live.some(({ sale }) => sale.groupName === null || groups.includes(sale.groupName));
  }

  givesEarlyAccess(groups: string[]): boolean {
    return this.live.some(({ sale }) => sale.earlyGroup !== null && groups.includes(sale.earlyGroup));
  }

  /** How many units a buyer is expected to take. */
  unitsPerBuyer({ boughtCount }: Room): number {
    const limits = this.stocks.map(({ sale }) => sale.perUserLimit);
    const guess = Math.min(Math.max(...limits), MOST_UNITS_EXPECTED);
    const taken = sum(this.stocks, ({ sale }) => sale.taken);
    const mean = (taken + guess * GUESS_WEIGHT) / (boughtCount + GUESS_WEIGHT);
    return Math.max(Math.min(mean, sum(limits, Number)), 1);
  }

  /** The time on the passes' clock, which runs only while something can be bought. */
  clockOf({ clockMs, tickedAt }: Room, nowMs: number): number {
    if (!tickedAt) return clockMs;
    const untilMs = this.isOpen ? nowMs : Math.max(0, ...this.live.map(({ sale }) => +(sale.pausedAt ?? 0)));
    return clockMs + Math.min(Math.max(untilMs - tickedAt.getTime(), 0), LONGEST_TICK_MS);
  }

  private opensAtMsOf({ opensAt, sale }: Stock): number {
    return (this.isEarly ? opensAt : sale.startsAt).getTime();
  }
}
