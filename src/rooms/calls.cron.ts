import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { BlocklistRepository } from '../access';
import {
  countTurn,
  type NextTurns,
  SPARE_TURNS,
  TicketsRepository,
  TurnLoops,
  TURNS_PER_BATCH,
} from '../lines';
import { type Batch, Batching, Database, idsOf, present, type Tx } from '../platform';
import { InventoryService, nameOfBuyer, type Pass, SalesRepository } from '../seckill';
import { type KnownRoom, KnownRooms } from './known-rooms';
import { LockedRoom, PASS_GRACE_MS } from './locked-room';
import { numbersAfter, rankedCount } from './ranks';
import { RoomLocks } from './room-locks';
import { RoomStock } from './room-stock';
import { RoomsRepository } from './rooms.repository';

/** A room is taken up this long before its start or a release, so that its first call is on time. */
const AHEAD_MS = 1_500;
/** While people wait and others have passes, which may end at any moment. */
const LOOK_AGAIN_MS = 250;
const NO_CALLS = { decide: () => undefined, write: () => undefined };

/** Ends the passes that are used or have lapsed, and calls as many people as the free units and the rate allow. */
@Injectable()
export class CallsCron {
  private readonly calls = this.batching.queue({
    name: 'call',
    size: 1,
    subjectOf: ({ room }: KnownRoom) => room.id,
    open: (tx, [known]) => this.open(tx, present(known)),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly loops: TurnLoops,
    private readonly known: KnownRooms,
    private readonly locks: RoomLocks,
    private readonly rooms: RoomsRepository,
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryService,
    private readonly tickets: TicketsRepository,
    private readonly blocklist: BlocklistRepository,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    const busy = await this.database.session((sql) => this.rooms.busy(sql, new Date(+sql.now + AHEAD_MS)));
    this.loops.start(idsOf(busy), async (id) => {
      const known = await this.known.find(id);
      return known && this.calls.add(known);
    });
  }

  private async open(tx: Tx, known: KnownRoom): Promise<Batch<KnownRoom, NextTurns>> {
    const [room] = await this.rooms.lock(tx, [known.room.id]);
    if (!room) return NO_CALLS;
    // The stock is read after the passes. So a purchase may count twice for a moment, but is never missed.
    const [ended, stocks] = await Promise.all([
      this.rooms.lockEndedPasses(
        tx,
        room.id,
        known.stock.clockOf(room, +tx.now) - PASS_GRACE_MS,
        TURNS_PER_BATCH,
      ),
      this.sales.stocksOf(tx, known.saleIds),
    ]);
    if (stocks.length === 0) return NO_CALLS;
    const locked = new LockedRoom(room, new RoomStock(stocks, +tx.now, room));
    await this.endPasses(tx, locked, ended);
    await this.call(tx, locked);
    locked.tick();
    return {
      decide: () => (ended.length === TURNS_PER_BATCH ? 0 : nextTurnsOf(locked)),
      write: () => this.locks.write(tx, locked),
    };
  }

  private async endPasses(tx: Tx, locked: LockedRoom, passes: Pass[]): Promise<void> {
    const saleId = locked.room.id;
    const users = passes.map(({ userId }) => ({ saleId, userId }));
    const tickets = await this.tickets.ofUsers(tx, users);
    for (const pass of passes) locked.endPass(pass, present(tickets.get(nameOfBuyer({ saleId, ...pass }))));
    this.rooms.queueDeletePasses(
      tx,
      saleId,
      passes.map(({ userId }) => userId),
    );
  }

  private async call(tx: Tx, locked: LockedRoom): Promise<void> {
    const { room, callable } = locked;
    if (callable === 0) return;
    const numbers = numbersAfter(room, room.reachedRank, Math.min(callable + SPARE_TURNS, TURNS_PER_BATCH));
    if (numbers.length === 0) return;
    const next = await this.tickets.withNumbers(tx, room.id, numbers);
    const userIds = next.map(({ userId }) => userId);
    const [blocked, served] = await Promise.all([
      this.blocklist.blockedAmong(tx, userIds),
      this.atLimitAmong(tx, locked.stock, userIds),
    ]);
    for (const ticket of next) {
      if (locked.callable === 0) return;
      const { userId } = ticket;
      locked.takeTurn(
        ticket,
        blocked.has(userId) ? 'blocked' : served.has(userId) ? 'limit_reached' : undefined,
      );
      if (ticket.state !== 'called') countTurn(tx, ticket);
    }
  }

  /** Those who hold all that they may, in a room's only sale or under the limit that its sales share. */
  private async atLimitAmong(tx: Tx, { live }: RoomStock, userIds: string[]): Promise<Set<string>> {
    const { id: saleId, perUserLimit } = present(live[0]).sale;
    const buyers = userIds.map((userId) => ({ saleId, userId, quantity: 1 }));
    const stock = await this.inventory.read(tx, buyers);
    const atLimit = buyers.filter((buyer) => {
      const { paidUnits = 0, openPurchaseId = null } = stock.holdingOf(buyer) ?? {};
      return (
        !stock.isWithinQuota(buyer) ||
        (live.length === 1 && paidUnits + (openPurchaseId ? 1 : 0) >= perUserLimit)
      );
    });
    return new Set(atLimit.map(({ userId }) => userId));
  }
}

function nextTurnsOf({ room, stock, callable, rateFreesAtMs }: LockedRoom): NextTurns {
  const hasRanksLeft = room.reachedRank < rankedCount(room);
  if (hasRanksLeft && callable > 0) return 0;
  if (room.waitingCount === 0) return undefined;
  const moments = [stock.earlyAtMs, stock.startsAtMs, ...stock.comingUnits.map(([atMs]) => atMs)];
  if (hasRanksLeft && rateFreesAtMs) moments.push(Math.max(rateFreesAtMs, stock.atMs + 1));
  if (room.passCount > 0 && stock.isOpen) moments.push(stock.atMs + LOOK_AGAIN_MS);
  const inMs = Math.min(...moments.filter((atMs) => atMs > stock.atMs)) - stock.atMs;
  return inMs <= AHEAD_MS ? inMs : undefined;
}
