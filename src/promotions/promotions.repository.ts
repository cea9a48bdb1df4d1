import { Injectable } from '@nestjs/common';
import { indexBy, RepositoryOf, type Sql } from '../platform';
import { Promotion } from './promotion.entity';
import type { Span } from './promotions.view';

@Injectable()
export class PromotionsRepository extends RepositoryOf(Promotion) {
  /** By promotion. */
  async spansOf(sql: Sql, ids: string[]): Promise<Map<string, Span>> {
    const spans = await sql.rowsIn<Span & { promotionId: string; inSlots: number }>(
      `SELECT promotionId, MIN(startsAt) AS startsAt, MAX(endsAt) AS endsAt, COUNT(*) AS saleCount, COUNT(slot) AS inSlots
       FROM sales WHERE promotionId IN (?) GROUP BY promotionId, slot IS NULL`,
      ids,
    );
    // Where there are sales in slots, they replace those of removed slots.
    spans.sort((a, b) => a.inSlots - b.inSlots);
    return indexBy(spans, ({ promotionId }) => promotionId);
  }
}
