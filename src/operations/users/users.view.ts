import { ApiProperty } from '@nestjs/swagger';
import { CancellationView, DeliveryView } from '../../orders';
import { EarlyAccessView } from '../../seckill';
import { Erasure } from './erasure.entity';

/** One thing that happened, as it stands now. A field that its type does not have is `null`. */
export class TimelineItemView {
  /** A purchase that won is its `order`, so a `purchase` is one that was admitted and then rejected, like a `tap`. A `refusal` stands for all other refusals with one code at one subject, at the time of the last. `packet` is one that the user sent. */
  type!:
    | 'purchase'
    | 'ticket'
    | 'place'
    | 'order'
    | 'payment'
    | 'refund'
    | 'packet'
    | 'claim'
    | 'win'
    | 'tap'
    | 'refusal'
    | 'block';
  id!: string;
  at!: Date;
  /** As in its own view. A payment has its outcome, and a block `blocked` or `lifted`. */
  status!: string;
  /** Why it was refused, rejected or passed over, or the cause of a refund. */
  reason!: string | null;
  /** How many times a `refusal` was given. */
  count!: number | null;
  /** When a `refusal` was first given. */
  firstAt!: Date | null;
  /** Of its sale or rain, or its packet's greeting. */
  title!: string | null;
  amount!: number | null;
  quantity!: number | null;
  /** The order's sku, or the title of the prize. */
  item!: string | null;
  saleId!: string | null;
  orderId!: string | null;
  packetId!: string | null;
  rainId!: string | null;
  cancellation!: CancellationView | null;
  delivery!: DeliveryView | null;
}

export class SellOutView {
  at!: Date;
  quantity!: number;
  /** When nothing was available for the first time after it. */
  soldOutAt!: Date | null;
}

export class HeldView {
  /** Unpaid and paid. */
  units!: number;
  limit!: number | null;
}

/** What support can tell a user about one sale. */
export class StandingView {
  saleId!: string;
  title!: string;
  /** For everyone. `earlyAccess` says who could buy before. */
  opensAt!: Date;
  earlyAccess!: EarlyAccessView | null;
  /** Only a token with this group could buy. */
  group!: string | null;
  /** Its end, or its close if that came first. */
  endsAt!: Date;
  /** When its last release first sold out. */
  soldOutAt!: Date | null;
  releases!: SellOutView[];
  /** Whether the user was blocked at any time while it was open. */
  blocked!: boolean;
  /** Whether the user now holds as much as the sale or its promotion allows. */
  atLimit!: boolean;
  inSale!: HeldView;
  inPromotion!: HeldView | null;
}

export class TimelineView {
  /** Newest first. */
  items!: TimelineItemView[];
  nextCursor!: string | null;
  sale!: StandingView | null;
}

export class UserDataView {
  userId!: string;
  /** The rows that are about the user, by table. */
  @ApiProperty({
    type: 'object',
    additionalProperties: { type: 'array', items: { type: 'object', additionalProperties: true } },
  })
  records!: Record<string, object[]>;
}

export class ErasureView {
  id!: string;
  /** `not_found` if it ended without finding anything that names the user. */
  status!: 'running' | 'done' | 'not_found';
  createdAt!: Date;
  finishedAt!: Date | null;
}

export function erasureView({ id, hasFound, createdAt, finishedAt }: Erasure): ErasureView {
  const ending = hasFound ? 'done' : 'not_found';
  return { id, status: finishedAt ? ending : 'running', createdAt, finishedAt };
}
