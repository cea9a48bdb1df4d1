import { Column, Entity, PrimaryColumn } from 'typeorm';
import { fromJsonText, present, sum } from '../platform';
import { type Dispute, type Handout, numberOf, type StartedCheckout, type Task } from '../providers';

export const TOP_UP_STATUSES = ['open', 'paid', 'expired'] as const;

export type TopUpStatus = (typeof TOP_UP_STATUSES)[number];

/** One checkout whose money goes into a wallet. It changes only under that wallet's row lock. */
@Entity('top_ups')
export class TopUp {
  @PrimaryColumn('varbinary') userId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') provider!: string;
  @Column('varchar') channel!: string;
  @Column('bigint') amount!: number;
  @Column('varchar') status!: TopUpStatus;
  @Column('varbinary') openId!: string | null;
  /** What to pay with, as JSON. It is stored before the user sees it, so a top-up without it cannot have been paid. */
  @Column('text') handout!: string | null;
  /** The provider's id for the payment. */
  @Column('varbinary') reference!: string | null;
  @Column('varchar') disputeStatus!: Dispute['status'] | null;
  @Column('bigint') disputedAmount!: number;
  @Column('datetime') disputedAt!: Date | null;
  @Column('datetime') disputeSeenAt!: Date | null;
  /** The refunds that were made at the provider, as a JSON list of `StoredRefund`. */
  @Column('text') outsideRefunds!: string | null;
  /** When Qiang learned of the last of them. */
  @Column('datetime') refundedOutsideAt!: Date | null;
  /** What it holds of the wallet: an open dispute, and whatever is to be charged back that the wallet did not have. */
  @Column('bigint') heldAmount!: number;
  /** What was taken from the wallet for a lost dispute, or for refunds that were made at the provider. */
  @Column('bigint') chargedBackAmount!: number;
  @Column('datetime') expiresAt!: Date;
  @Column('datetime') paidAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}

/** One that failed has an amount of 0. One that was stored without the time at which Qiang learned of it has the top-up's. */
type StoredRefund = [number: string, amount: number, atMs?: number];

/** By their numbers. */
export function outsideRefundsOf({ outsideRefunds, paidAt }: Pick<TopUp, 'outsideRefunds' | 'paidAt'>) {
  const stored = fromJsonText<StoredRefund[]>(outsideRefunds) ?? [];
  return new Map(stored.map(([number, amount, atMs = Number(paidAt)]) => [number, { amount, atMs }]));
}

export const refundedOutside = (topUp: TopUp) =>
  sum([...outsideRefundsOf(topUp).values()], ({ amount }) => amount);

export const topUpTask = ({ userId, id, provider }: TopUp): Task => ({
  ownerId: userId,
  id,
  kind: 'top-up',
  provider,
});

/** The top-up as a provider's adapter needs it. */
export function asCheckout(topUp: TopUp): StartedCheckout {
  const title = ['wechatpay', 'alipay'].includes(topUp.provider) ? '钱包充值' : 'Wallet top-up';
  return {
    ...topUp,
    ...fromJsonText<Handout>(topUp.handout),
    id: numberOf(topUp.id, 1),
    title,
    turnAt: null,
  };
}

export function asPayment({ id, reference, amount }: TopUp) {
  return { checkoutId: numberOf(id, 1), reference: present(reference), amount };
}
