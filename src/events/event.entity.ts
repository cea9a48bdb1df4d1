import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Each type of event, with the view that is its `data`. Views are named, since importing them would be a cycle. */
export const EVENT_VIEWS = {
  'order.created': 'OrderView',
  'order.awaiting_approval': 'OrderView',
  'order.paid': 'OrderView',
  'order.cancelled': 'OrderView',
  'order.expired': 'OrderView',
  'order.disputed': 'OrderView',
  'order.address_corrected': 'OrderView',
  'refund.created': 'RefundView',
  'refund.completed': 'RefundView',
  'refund.failed': 'RefundView',
  'top_up.paid': 'TopUpView',
  'top_up.expired': 'TopUpView',
  'top_up.disputed': 'TopUpView',
  'top_up.charged_back': 'TopUpView',
  'payout.created': 'PayoutView',
  'payout.awaiting_user': 'PayoutView',
  'payout.completed': 'PayoutView',
  'payout.failed': 'PayoutView',
  'restock.created': 'RestockView',
  'raffle.drawn': 'RaffleView',
  'ticket.offered': 'TicketView',
  'place.called': 'CallView',
  'packet.claimed': 'ClaimView',
  'packet.finished': 'PacketView',
  'packet.expired': 'PacketView',
  'rain.won': 'WinView',
};

export type EventType = keyof typeof EVENT_VIEWS;

/** Events of one type from one transaction. They share a row, so a batch of wins costs one more row, not one each. */
@Entity('events')
export class EventBatch {
  @PrimaryColumn('bigint') seq?: number;
  @Column('varchar') id!: string;
  /** Its shard key: one of the subjects that its transaction locked. */
  @Column('varchar') subjectId!: string;
  @Column('varchar') type!: EventType;
  @Column('int') count!: number;
  /** Each event's `data`, as `payload.ts` stores it. */
  @Column('text') payload!: string;
  /** Each event's `traceparent` or nothing, separated by commas. It is null if none is traced. */
  @Column('text') traces!: string | null;
  /** The feed's number for the last of these events, once the sequencer has seen them committed. */
  @Column('bigint') position!: number | null;
  @Column('datetime') createdAt!: Date;
}
