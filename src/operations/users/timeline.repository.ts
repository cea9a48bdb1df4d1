import { Injectable } from '@nestjs/common';
import { type DeliveryColumns, Order } from '../../orders';
import { declaredTables, named, Sql } from '../../platform';
import { TimelineQuery } from './users.dto';
import { TimelineItemView } from './users.view';

export type Happening = Partial<TimelineItemView> &
  Pick<TimelineItemView, 'type' | 'id' | 'status'> &
  DeliveryColumns &
  Partial<Pick<Order, 'cancelledAt' | 'cancelReason' | 'cancelledBy'>>;

@Injectable()
export class TimelineRepository {
  /** Of each source, one more than a page. */
  async newestOfEach(
    sql: Sql,
    userId: string,
    { saleId, cursor = '~', limit }: TimelineQuery,
  ): Promise<Happening[]> {
    const values = { userId, saleId, cursor, take: limit + 1, now: sql.now };
    const sources = declaredTables().flatMap(({ timeline = [] }) => timeline);
    const reads = sources
      .filter((source) => !saleId || source.saleId)
      .map(({ id, saleId: sale = 'NULL', columns, from }) => {
        const conditions = `${id} < :cursor ${saleId ? `AND ${sale} = :saleId` : ''}`;
        const statement = `SELECT ${id} AS id, ${sale} AS saleId, ${columns} FROM ${from} AND ${conditions} ORDER BY ${id} DESC LIMIT :take`;
        return sql.rows<Happening>(...named(statement, values));
      });
    return (await Promise.all(reads)).flat();
  }

  async heldUnits(sql: Sql, saleId: string, userId: string): Promise<number> {
    const [units] = await sql.values<number | null>(
      `SELECT SUM(quantity - restockedQuantity) FROM orders FORCE INDEX (one_per_purchase) WHERE userId = ? AND saleId = ? AND status NOT IN ('cancelled', 'expired')`,
      [userId, saleId],
    );
    return units ?? 0;
  }
}
