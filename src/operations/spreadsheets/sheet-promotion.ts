import { invalid, newId, present, Refusal, type Result } from '../../platform';
import { MAX_SALES, PromotionPlan } from '../../promotions';
import type { Step } from './comparison';
import { refuseSheet } from './flaws';
import { flawAt, type Sheet } from './sheet';

export interface SheetPromotion {
  id: string;
  /** Nothing if an earlier import made it. */
  promotionPlan?: PromotionPlan;
}

/** Makes a sheet's sales one promotion, which gives them other ids. They are all to be made, or all in one already. */
export function promotionOf(
  sheet: Sheet,
  steps: Step[],
  terms: { title: string; perUserLimit: number | undefined },
  now: Date,
): Result<SheetPromotion> {
  const { promotionId: id, promotionLimit } = steps[0]?.stored ?? {};
  if (id) {
    const message = `differs from the limit of promotion ${id}: leave it out, and change it on the promotion`;
    const differs = terms.perUserLimit !== undefined && terms.perUserLimit !== promotionLimit;
    return differs ? invalid('perUserLimit', 'set_by_promotion', message) : { id };
  }

  const sales = steps.map(({ planned }) => planned);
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
