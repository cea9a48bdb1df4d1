import { Injectable } from '@nestjs/common';
import { BlockChange, BlocklistRepository } from '../../access';
import { cancellationView, deliveryView } from '../../orders';
import {
  Database,
  idFloor,
  mapPage,
  present,
  refuse,
  type Result,
  sortedBy,
  Sql,
  timeOfId,
  toPage,
} from '../../platform';
import { SubjectsRepository } from '../../reports';
import { audienceView, QuotasRepository, SalesRepository, Stock } from '../../seckill';
import { type Happening, TimelineRepository } from './timeline.repository';
import { TimelineQuery } from './users.dto';
import { HeldView, StandingView, TimelineItemView, TimelineView } from './users.view';

const READ_TIMEOUT_MS = 5_000;

@Injectable()
export class TimelineService {
  constructor(
    private readonly database: Database,
    private readonly timeline: TimelineRepository,
    private readonly blocklist: BlocklistRepository,
    private readonly sales: SalesRepository,
    private readonly quotas: QuotasRepository,
    private readonly subjects: SubjectsRepository,
  ) {}

  find(userId: string, query: TimelineQuery): Promise<Result<TimelineView>> {
    const { saleId, cursor = '~', limit } = query;
    return this.database.snapshot(async (sql) => {
      const [stock] = saleId ? await this.sales.stocksOf(sql, [saleId]) : [];
      if (saleId && !stock) return refuse('not_found', 'No sale has that saleId.');
      const blocks = await this.blocklist.historyOf(sql, userId);
      const found = [
        ...(await this.timeline.newestOfEach(sql, userId, query)),
        ...blocks.map(happeningOf).filter(({ id }) => id < cursor),
      ];
      const page = toPage(sortedBy(found, ({ id }) => id).reverse(), limit, ({ id }) => id);
      const subjects = await this.subjects.among(sql, page.items.map(subjectIdOf));
      return {
        ...mapPage(page, (item) => itemView(item, subjects.get(subjectIdOf(item))?.title ?? null)),
        sale: stock ? await this.standingOf(sql, userId, stock, blocks) : null,
      };
    }, READ_TIMEOUT_MS);
  }

  private async standingOf(
    sql: Sql,
    userId: string,
    stock: Stock,
    blocks: BlockChange[],
  ): Promise<StandingView> {
    const { id: saleId, title, startsAt, closedAt, perUserLimit, quotaId } = stock.sale;
    const { group, earlyAccess } = audienceView(stock.sale);
    const endsAt = closedAt && closedAt < stock.sale.endsAt ? closedAt : stock.sale.endsAt;
    const inSale = { units: await this.timeline.heldUnits(sql, saleId, userId), limit: perUserLimit };
    const inPromotion = quotaId ? await this.heldInQuota(sql, quotaId, userId) : null;
    const releases = stock.releases.map((release) => ({
      at: stock.timeOf(release),
      quantity: release.quantity,
      soldOutAt: release.soldOutAt,
    }));
    const fromMs = Math.max(+stock.opensAt, +stock.sale.createdAt);
    return {
      ...{ saleId, title, opensAt: startsAt, earlyAccess, group, endsAt },
      soldOutAt: stock.soldOutAt(sql.now.getTime()),
      releases: releases.sort((a, b) => +a.at - +b.at),
      blocked: blocks.some(
        ({ state, createdAt }, index) =>
          state === 'blocked' && createdAt < endsAt && +(blocks[index + 1]?.createdAt ?? sql.now) > fromMs,
      ),
      atLimit: [inSale, inPromotion].some((held) => held && held.units >= (held.limit ?? Infinity)),
      inSale,
      inPromotion,
    };
  }

  private async heldInQuota(sql: Sql, quotaId: string, userId: string): Promise<HeldView> {
    const [holding] = await this.quotas.holdingsOf(sql, [{ quotaId, userId }]);
    return { units: holding?.units ?? 0, limit: present(await this.quotas.find(sql, quotaId)).perUserLimit };
  }
}

/** A change has only a number, so it is given an id that sorts by its time as the others do. */
function happeningOf({ number, state, createdAt }: BlockChange): Happening {
  return { type: 'block', id: idFloor(createdAt) + String(number).padStart(16, '0'), status: state };
}

const subjectIdOf = ({ saleId, packetId, rainId }: Happening) => saleId ?? packetId ?? rainId ?? '';

function itemView(happening: Happening, title: string | null): TimelineItemView {
  const { type, id, status, reason = null, count = null, firstAt = null } = happening;
  const { amount = null, quantity = null, item = null } = happening;
  const { saleId = null, orderId = null, packetId = null, rainId = null } = happening;
  return {
    ...{ type, id, at: timeOfId(id), status, reason, count, firstAt, title },
    ...{ amount, quantity, item, saleId, orderId, packetId, rainId },
    cancellation: cancellationView(happening),
    delivery: deliveryView(happening),
  };
}
