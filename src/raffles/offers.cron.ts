import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Counter } from 'prom-client';
import { BlocklistRepository } from '../access';
import { type Batch, Batching, Database, keysetPages, present, Tx } from '../platform';
import { hasRanks, InventoryService, SalesRepository, Stock } from '../seckill';
import { LinesService } from './lines.service';
import { RafflesRepository } from './raffles.repository';
import { TicketsRepository } from './tickets.repository';

const SALES_PER_READ = 200;
const TURNS_PER_BATCH = 500;
/** Tickets that are read beyond the free units, since some will be passed over. */
const SPARE_TURNS = 50;
/** A long line goes on in the next run, so that other sales' offers do not wait for it. */
const MS_PER_RUN = 700;

interface Turns {
  saleId: string;
  spare: number;
}

const turns = new Counter({
  name: 'qiang_ticket_turns_total',
  help: 'Tickets whose turn came: offered, passed_over, or withdrawn by then.',
  labelNames: ['outcome'],
});

/** Offers free units to the next ranks. It needs only MySQL, and any number of workers may run it at once. */
@Injectable()
export class OffersCron {
  private readonly offers = this.batching.queue({
    name: 'offer',
    size: 1,
    subjectOf: ({ saleId }: Turns) => saleId,
    commonRowOf: this.inventory.quotaIdOf,
    open: (tx, [wanted]) => this.open(tx, present(wanted)),
  });
  private readonly heldUp = this.batching.heldUpWork();

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryService,
    private readonly raffles: RafflesRepository,
    private readonly tickets: TicketsRepository,
    private readonly blocklist: BlocklistRepository,
    private readonly lines: LinesService,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    const after = (id: string) =>
      this.database.session((sql) => this.raffles.salesWithOffersDue(sql, id, SALES_PER_READ));
    for await (const due of keysetPages('', SALES_PER_READ, after, (id) => id)) {
      const free = due.filter((id) => !this.heldUp.has(id));
      await this.heldUp.waitFor(new Map(free.map((id) => [id, this.offerAll(id)])));
    }
  }

  private async offerAll(saleId: string): Promise<void> {
    const deadlineMs = performance.now() + MS_PER_RUN;
    let hasMore = await this.offers.add({ saleId, spare: SPARE_TURNS });
    while (hasMore && performance.now() < deadlineMs)
      hasMore = await this.offers.add({ saleId, spare: TURNS_PER_BATCH });
  }

  /** Gives one sale's next ranks their turns. The outcome is whether units may be left for further ranks. */
  private async open(tx: Tx, { saleId, spare }: Turns): Promise<Batch<Turns, boolean>> {
    const [locked] = await this.sales.lockStocks(tx, [saleId]);
    const free = locked ? unitsOnOffer(locked, tx.now) : 0;
    const count = Math.min(free + spare, TURNS_PER_BATCH);
    const next =
      locked && free > 0 ? await this.tickets.rankedAfter(tx, saleId, locked.sale.reachedRank, count) : [];
    if (next.length === 0) return { decide: () => false, write: () => undefined };
    const lines = await this.lines.lock(tx, next);
    const userIds = next.map(({ userId }) => userId);
    const blocked = await this.blocklist.blockedAmong(tx, userIds);
    return {
      decide() {
        const stock = present(lines.stock.of(saleId));
        for (const ticket of next) {
          if (unitsOnOffer(stock, tx.now) <= 0) return false;
          lines.takeTurn(ticket, blocked.has(ticket.userId), tx.now);
          tx.afterCommit(() => turns.inc({ outcome: ticket.state }));
        }
        return true;
      },
      write: lines.write,
    };
  }
}

/** The units that can be offered now. During early access, those who joined early get the opening stock. */
function unitsOnOffer(stock: Stock, now: Date): number {
  const { earlyGroup } = stock.sale;
  const isOpen = stock.status(now.getTime(), earlyGroup === null ? [] : [earlyGroup]) === 'open';
  return isOpen && hasRanks(stock.sale) ? stock.available(now.getTime()) : 0;
}
