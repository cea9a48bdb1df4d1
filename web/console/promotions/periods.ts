import type { Sale } from '../sales/sale-list';
import type { Promotion } from './promotion-actions';

/** A slot or, in a promotion that has none, the sales that have the same hours. */
export interface Period {
  startsAt: string;
  endsAt: string;
  sales: Sale[];
  /** Early access counts. */
  hasBegun: boolean;
  hasEnded: boolean;
}

export function periodsOf({ sales, slots, serverTime }: Promotion): Period[] {
  const slotsBySale = new Map(slots.flatMap((slot) => slot.saleIds.map((id) => [id, slot])));
  const periods = new Map<string, Period>();
  for (const sale of sales) {
    const { startsAt, endsAt } = slotsBySale.get(sale.id) ?? sale;
    const period = periods.get(startsAt + endsAt) ?? {
      ...{ startsAt, endsAt, sales: [] },
      ...{ hasBegun: startsAt <= serverTime, hasEnded: endsAt <= serverTime },
    };
    const opensAtMs = Date.parse(sale.startsAt) - (sale.earlyAccess?.seconds ?? 0) * 1_000;
    period.hasBegun ||= !sale.closedAt && opensAtMs <= Date.parse(serverTime);
    period.sales.push(sale);
    periods.set(startsAt + endsAt, period);
  }
  return [...periods].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, period]) => period);
}
