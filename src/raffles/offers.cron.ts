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
import { type Batch, Batching, Database, Hold, keysetPages, present, Tx } from '../platform';
import { hasRanks, InventoryService, makesOffers, SalesRepository, Stock } from '../seckill';
import { LinesService } from './lines.service';
import { RafflesRepository } from './raffles.repository';

const SALES_PER_READ = 200;

/** Offers free units to the next ranks. */
@Injectable()
export class OffersCron {
  private readonly offers = this.batching.queue({
    name: 'offer',
    size: 1,
    subjectOf: (saleId: string) => saleId,
    commonRowOf: this.inventory.quotaIdOf,
    open: (tx, [saleId]) => this.open(tx, present(saleId)),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryService,
    private readonly raffles: RafflesRepository,
    private readonly tickets: TicketsRepository,
    private readonly blocklist: BlocklistRepository,
    private readonly lines: LinesService,
    private readonly loops: TurnLoops,
    private readonly hold: Hold,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    const after = (id: string) =>
      this.database.session((sql) => this.raffles.salesWithOffersDue(sql, id, SALES_PER_READ));
    for await (const due of keysetPages('', SALES_PER_READ, after, (id) => id))
      this.loops.start(due, (saleId) => this.offers.add(saleId));
  }

  /** Gives one sale's next ranks their turns, and goes on at once if units may be left for further ranks. */
  private async open(tx: Tx, saleId: string): Promise<Batch<string, NextTurns>> {
    const [locked] = await this.sales.lockStocks(tx, [saleId]);
    const free = locked && !this.hold.isOn ? unitsOnOffer(locked, tx.now) : 0;
    const count = Math.min(free + SPARE_TURNS, TURNS_PER_BATCH);
    const next =
      locked && free > 0 ? await this.tickets.numberedAfter(tx, saleId, locked.sale.reachedRank, count) : [];
    if (next.length === 0) return { decide: () => undefined, write: () => undefined };
    const lines = await this.lines.lock(tx, next);
    const userIds = next.map(({ userId }) => userId);
    const blocked = await this.blocklist.blockedAmong(tx, userIds);
    return {
      decide() {
        const stock = present(lines.stock.of(saleId));
        for (const ticket of next) {
          if (unitsOnOffer(stock, tx.now) <= 0) return undefined;
          lines.takeTurn(ticket, blocked.has(ticket.userId), tx.now);
          countTurn(tx, ticket);
        }
        return 0;
      },
      write: lines.write,
    };
  }
}

/** The units that can be offered now. During early access, those who joined early get the opening stock. */
function unitsOnOffer(stock: Stock, now: Date): number {
  const { sale } = stock;
  const isOffering = now >= stock.opensAt && !sale.pausedAt && makesOffers(sale, now.getTime());
  return isOffering && hasRanks(sale) ? stock.available(now.getTime()) : 0;
}
