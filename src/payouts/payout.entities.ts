import { Column, Entity, PrimaryColumn } from 'typeorm';

export const PAYOUT_STATUSES = ['in_review', 'pending', 'awaiting_user', 'completed', 'failed'] as const;

export type PayoutStatus = (typeof PAYOUT_STATUSES)[number];

/** Where a user's payouts go. */
@Entity('payees')
export class Payee {
  @PrimaryColumn('varbinary') userId!: string;
  @Column('varchar') provider!: string;
  /** An erasure clears it. */
  @Column('varbinary') account!: string | null;
  @Column('varchar') name!: string | null;
  @Column('datetime') updatedAt!: Date;
}

/**
 * Money on its way from a wallet through a provider: to the user's account, or back the way that a top-up came. It
 * changes only under its wallet's row lock.
 */
@Entity('payouts')
export class Payout {
  @PrimaryColumn('varbinary') userId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') provider!: string;
  /** The payee's at the time, so that every request for it is the same. */
  @Column('varbinary') account!: string | null;
  @Column('varchar') name!: string | null;
  /** In place of an account, the payment that it refunds. */
  @Column('varchar') topUpId!: string | null;
  @Column('varbinary') topUpReference!: string | null;
  @Column('bigint') topUpAmount!: number | null;
  @Column('bigint') amount!: number;
  @Column('varchar') status!: PayoutStatus;
  /** Why it failed, or why it is still pending. */
  @Column('varchar') reason!: string | null;
  /** What the user confirms it with, as JSON. */
  @Column('text') confirmation!: string | null;
  /** The provider's name for the money that moved. */
  @Column('varbinary') reference!: string | null;
  @Column('int') attempt!: number;
  /**
   * The requests that were sent, less those that the provider is known to have turned down. While there is one, money
   * may have moved or may yet, so only the provider can say that the payout has failed.
   */
  @Column('int') liveRequests!: number;
  /** When the last request was sent. */
  @Column('datetime') sentAt!: Date | null;
  /** When an operator stopped it. */
  @Column('datetime') rejectedAt!: Date | null;
  @Column('datetime') endedAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}
