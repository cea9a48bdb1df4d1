import { sum } from '../platform';
import { calledBy, type CallLog, callLogOf } from './call-log';
import { PASS_GRACE_MS } from './locked-room';
import type { RoomStock } from './room-stock';
import type { Room } from './room.entity';

/** What is expected of a crowd until ten of it have shown otherwise. */
const USUAL = { neverCome: 0.25, neverPay: 0.15 };
const ENOUGH_SEEN = 10;
const HIGHEST_SHARE = 0.9;
/** How long a caller takes to buy, and a worker to notice an expiry, together. */
const EXPIRY_LAG_MS = 1_500;
const FIRST_STEP_MS = 250;
/** Steps grow with the distance, so that a sale of any length takes a few hundred. */
const STEP_SHARE = 0.03;
/** Fewer units than this are not worth waiting for. */
const NEGLIGIBLE = 0.01;

export type Chance = 'likely' | 'possible' | 'unlikely';

/** Some of the units of each call come back after a delay: from those who never come, and from those who never pay. */
interface Return {
  afterMs: number;
  share: number;
  /** The most that can still come back from the calls so far. */
  atMost: number;
}

/** How many more people a room will call, and when, if enough wait and they behave like those before. */
export class Forecast {
  /** The calls to come, counted from 0. */
  private readonly coming: CallLog = [];
  private isCutShort = false;

  constructor(
    private readonly room: Room,
    private readonly stock: RoomStock,
    unpaidUnits: number,
  ) {
    const units = stock.unitsPerBuyer(room);
    this.simulate(units, returnsOf(room, stock, units, unpaidUnits));
  }

  get expectedCalls(): number {
    return this.coming.at(-1)?.[1] ?? 0;
  }

  /** When nearly all the stock will have found its buyers. Nothing if the line is too short for that, or the time. */
  get stockGoneAtMs(): number | undefined {
    const calls = this.expectedCalls * (1 - NEGLIGIBLE);
    if (this.isCutShort || calls === 0 || this.room.waitingCount < Math.floor(calls)) return undefined;
    return this.coming.find(([, called]) => called >= calls)?.[0];
  }

  /** For someone with so many people ahead. Nothing if their turn is not expected. */
  turnAtMs(ahead: number): number | undefined {
    return this.coming.find(([, called]) => called >= ahead + 0.5)?.[0];
  }

  chanceWith(ahead: number): Chance {
    const { expectedCalls: calls } = this;
    if (ahead + 1 <= 0.85 * calls + 0.2) return 'likely';
    return ahead + 1 <= 1.3 * calls + 3 * Math.sqrt(calls) ? 'possible' : 'unlikely';
  }

  /** For someone whose rank is yet to be drawn among so many. */
  chanceAmong(people: number): Chance {
    const odds = this.expectedCalls / people;
    return odds >= 0.85 ? 'likely' : odds >= 0.1 ? 'possible' : 'unlikely';
  }

  private simulate(units: number, returns: Return[]): void {
    const { room, stock, coming } = this;
    const [nowMs, { rate }, past] = [stock.atMs, stock.terms, callLogOf(room)];
    const endMs = Math.max(...stock.live.map(({ sale }) => sale.endsAt.getTime()));
    const arrivals = stock.comingUnits.sort(([a], [b]) => b - a);
    const flows = returns.map(({ afterMs, share, atMost }) => {
      const counted = calledBy(past, nowMs - afterMs);
      const stillOut = room.calledCount - counted;
      const pastShare = stillOut > 0 ? Math.min(share, atMost / units / stillOut) : 0;
      return (atMs: number) =>
        pastShare * (calledBy(past, atMs - afterMs) - counted) + share * calledBy(coming, atMs - afterMs);
    });
    const returnedBy = (atMs: number) => sum(flows, (flow) => flow(atMs));

    let buyers = stock.freeUnits / units - room.passCount;
    for (let atMs = nowMs, called = 0; atMs < endMs;) {
      const stepMs = Math.max((atMs - nowMs) * STEP_SHARE, FIRST_STEP_MS);
      atMs += stepMs;
      while ((arrivals.at(-1)?.[0] ?? Infinity) <= atMs) buyers += (arrivals.pop()?.[1] ?? 0) / units;
      const calls = Math.min(buyers + returnedBy(atMs) - called, (rate * stepMs) / 1_000);
      if (calls > 0) coming.push([atMs, (called += calls)]);
      if (arrivals.length === 0 && buyers + returnedBy(Infinity) - called < NEGLIGIBLE) return;
    }
    this.isCutShort = buyers - this.expectedCalls >= 1;
  }
}

function returnsOf(room: Room, stock: RoomStock, units: number, unpaidUnits: number): Return[] {
  const sales = stock.stocks.map(({ sale }) => sale);
  const calledBefore = (agoMs: number) => calledBy(callLogOf(room), stock.atMs - agoMs);
  const lapseMs = stock.terms.passSeconds * 1_000 + PASS_GRACE_MS;
  const paySeconds = Math.max(...sales.map((sale) => sale.paymentWindowSeconds + sale.paymentGraceSeconds));
  const expiryMs = paySeconds * 1_000 + EXPIRY_LAG_MS;
  const neverCome = shareOf(room.lapsedCount, calledBefore(lapseMs), USUAL.neverCome);
  const returned = sum(sales, (sale) => sale.returned);
  const usualUnpaid = sales.every(({ price, delivery }) => price === 0 && !delivery) ? 0 : USUAL.neverPay;
  const neverPay = shareOf(returned, calledBefore(expiryMs) * (1 - neverCome) * units, usualUnpaid);
  const onPasses = room.passCount * units;
  return [
    { afterMs: lapseMs, share: neverCome, atMost: onPasses },
    { afterMs: expiryMs, share: (1 - neverCome) * neverPay, atMost: unpaidUnits + onPasses * neverPay },
  ];
}

function shareOf(count: number, seen: number, usual: number): number {
  return seen < ENOUGH_SEEN ? usual : Math.min(count / seen, HIGHEST_SHARE);
}
