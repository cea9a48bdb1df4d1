import { groupBy, idsOf } from '../platform';
import {
  AdminSaleView,
  audienceView,
  AudienceView,
  deliveryTermsOf,
  DeliveryTermsView,
  type Sale,
  type SaleStatus,
  SaleView,
  type Stock,
} from '../seckill';
import type { LimitScope, Promotion } from './promotion.entity';
import { slotsOf } from './slots';

export class SlotView {
  startsAt!: Date;
  endsAt!: Date;
  saleIds!: string[];
  roomId!: string | null;
}

export class PromotionSummaryView extends AudienceView {
  id!: string;
  title!: string;
  /** It is `open` between its slots too. Each sale has its own status. */
  status!: SaleStatus;
  perUserLimit!: number | null;
  limitPer!: LimitScope;
  /** Of its slots. */
  timeZone!: string | null;
  /** Of its first sale. */
  startsAt!: Date;
  /** Of its last sale. */
  endsAt!: Date;
  saleCount!: number;
  /** A sale may have its own, so an order goes by its sale's. */
  delivery!: DeliveryTermsView | null;
  pausedAt!: Date | null;
  closedAt!: Date | null;
  createdAt!: Date;
  /** For counting down by the server's clock. */
  serverTime!: Date;
}

class PromotionDetailsView extends PromotionSummaryView {
  /** Of its waiting room. With slots it is that of the running or next one. */
  roomId!: string | null;
  slots!: SlotView[];
}

export class PromotionView extends PromotionDetailsView {
  /** Those that are visible, in the order in which they were made. */
  sales!: SaleView[];
}

export class AdminPromotionView extends PromotionDetailsView {
  sales!: AdminSaleView[];
}

export type Span = Pick<PromotionSummaryView, 'startsAt' | 'endsAt' | 'saleCount'>;

export function summaryView(promotion: Promotion, span: Span, now: Date): PromotionSummaryView {
  const { id, title, perUserLimit, limitPer, timeZone, pausedAt, closedAt, createdAt } = promotion;
  const { startsAt, endsAt, saleCount } = span;
  return {
    ...{
      id,
      title,
      status: statusOf(promotion, span, now),
      perUserLimit,
      limitPer,
      ...audienceView(promotion),
      delivery: deliveryTermsOf(promotion),
    },
    ...{ timeZone, startsAt, endsAt, saleCount, pausedAt, closedAt, createdAt, serverTime: now },
  };
}

/** `sales` are the views of `stocks`, of which there is at least one. */
export function promotionView<View>(promotion: Promotion, stocks: Stock[], sales: View[], now: Date) {
  const rows = stocks.map(({ sale }) => sale);
  const span = {
    startsAt: new Date(Math.min(...rows.map(({ startsAt }) => startsAt.getTime()))),
    endsAt: new Date(Math.max(...rows.map(({ endsAt }) => endsAt.getTime()))),
    saleCount: rows.length,
  };
  const bySlot = groupBy(rows, ({ slot }) => slot);
  const slots = slotsOf(promotion).map(({ number, ...hours }) => ({
    ...hours,
    saleIds: idsOf(bySlot.get(number) ?? []),
    roomId: sharedRoomOf(bySlot.get(number) ?? []),
  }));
  const { roomId } = slots.find(({ endsAt }) => endsAt > now) ??
    slots.at(-1) ?? { roomId: sharedRoomOf(rows) };
  return { ...summaryView(promotion, span, now), roomId, slots, sales };
}

const sharedRoomOf = (sales: Sale[]) => sales.find(({ roomSharedAt }) => roomSharedAt)?.roomId ?? null;

function statusOf({ pausedAt, closedAt }: Promotion, { startsAt, endsAt }: Span, now: Date): SaleStatus {
  if (closedAt || now >= endsAt) return 'ended';
  if (now < startsAt) return 'scheduled';
  return pausedAt ? 'paused' : 'open';
}
