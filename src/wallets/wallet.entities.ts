import { Column, Entity, PrimaryColumn } from 'typeorm';

export type EntryKind =
  | 'deposit'
  | 'withdrawal'
  | 'packet_sent'
  | 'packet_claimed'
  | 'order_paid'
  | 'refund'
  | 'rain_sent'
  | 'rain_won'
  | 'top_up'
  | 'top_up_refund'
  | 'top_up_returned'
  | 'chargeback'
  | 'payout'
  | 'payout_returned'
  | 'taken_back'
  | 'given_back';

@Entity('wallets')
export class Wallet {
  @PrimaryColumn('varbinary') userId!: string;
  @Column('bigint') balance!: number;
  @Column('bigint') entryCount!: number;
  /** The part of the balance that may leave only the way it came. It is `null` until the first top-up. */
  @Column('bigint') toppedUp!: number | null;
  /** What disputes keep from being spent. It may be more than the balance. */
  @Column('bigint') held!: number | null;
  /** A JSON list of recent wins, which `purse.ts` reads. It lies here so that a win costs no further row. */
  @Column('text') winnings!: string | null;
}

/** The topped-up money that a user has put into one packet, rain or order, or that went back to its provider. */
@Entity('spent_top_ups')
export class SpentTopUp {
  @PrimaryColumn('varbinary') userId!: string;
  @PrimaryColumn('varchar') subjectId!: string;
  @Column('bigint') amount!: number;
}

/**
 * One side of a transfer. The other side of a wallet's entry is in a system account, such as a packet's, an
 * order's or the host's. Those have no balance row, so no two transfers ever wait for one.
 */
@Entity('ledger_entries')
export class LedgerEntry {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') account!: 'wallet' | 'host' | 'packet' | 'order' | 'rain' | 'top_up' | 'payout';
  /** The user, packet, rain, order, top-up or payout whose account it is. Empty for the host. */
  @Column('varbinary') holder!: string;
  /** Counts a wallet's entries from 1. It is 0 in a system account. */
  @Column('bigint') number!: number;
  @Column('bigint') amount!: number;
  @Column('bigint') balanceAfter!: number | null;
  @Column('varchar') kind!: EntryKind;
  @Column('varchar') packetId!: string | null;
  @Column('varchar') orderId!: string | null;
  @Column('varchar') rainId!: string | null;
  @Column('varchar') topUpId!: string | null;
  @Column('varchar') payoutId!: string | null;
  @Column('varbinary') reference!: string | null;
  @Column('datetime') createdAt!: Date;
}
