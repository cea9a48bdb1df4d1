import { invalid, newId, present, Refusal, type Result } from '../../platform';
import { MAX_SALES, PromotionPlan } from '../../promotions';
import type { EarlierSales } from './earlier-sales';
import { refuseSheet } from './flaws';
import type { PlannedSale } from './plan';
import { remark } from './remarks';
import { flawAt, type Sheet } from './sheet';

interface SheetPromotion {
  id: string;
  /** Nothing if an earlier import made it. */
  promotionPlan?: PromotionPlan;
}

/** Makes a sheet's sales one promotion, which gives them other ids. They must be all new, or all in one already. */
export function promotionOf(
  sheet: Sheet,
  sales: PlannedSale[],
  earlier: EarlierSales,
  terms: { title: string; perUserLimit: number | undefined },
  now: Date,
): Result<SheetPromotion> {
  const stored = sales.map((sale) => earlier.saleOf(sale));
  const { promotionId: id, promotionLimit } = stored[0] ?? {};
  if (id && stored.every((sale) => sale?.promotionId === id)) {
    const message = `differs from the limit of promotion ${id}, and an import never edits one`;
    const differs = terms.perUserLimit !== undefined && terms.perUserLimit !== promotionLimit;
    return differs ? invalid('perUserLimit', 'set_by_promotion', message) : { id };
  }
  const apart = sales.flatMap((sale, index) => {
    const saleId = stored[index]?.id;
    return saleId ? flawAt(sheet, sale.firstRow, 'sku', remark('imported_apart', { saleId })) : [];
  });
  if (apart.length > 0) return refuseSheet(apart);

  const dtos = sales.map(({ dto }) => dto);
  const promotionPlan = PromotionPlan.create(newId(now), { ...terms, sales: dtos }, now);
  if (promotionPlan instanceof Refusal) {
    const { field, ...mistake } = present(promotionPlan.fields.errors?.[0]);
    // It is about a sku that comes twice, the first sale that is one too many, or a price too high for the limit.
    const column = field.endsWith('perUserLimit') ? 'price' : 'sku';
    const sale = sales[Number(field.split('.')[1] ?? MAX_SALES)];
    return refuseSheet([flawAt(sheet, present(sale).firstRow, column, mistake)]);
  }
  sales.forEach((sale, index) => (sale.stock = present(promotionPlan.stocks[index])));
  return { id: promotionPlan.promotion.id, promotionPlan };
}
