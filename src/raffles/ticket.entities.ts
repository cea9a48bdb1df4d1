import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Code } from '../platform';

/** One user's place in a raffle or on a waiting list. Its sale's row lock guards it. */
@Entity('tickets')
export class Ticket {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('varbinary') userId!: string;
  /** Withdrawing makes it `unlisted` before its raffle's close, and `withdrawn` after, which keeps its rank. */
  @Column('varchar') state!: 'waiting' | 'offered' | 'passed_over' | 'withdrawn' | 'unlisted';
  /** Why it was passed over. */
  @Column('varchar') reason!: Code | null;
  @Column('varchar') orderId!: string | null;
  @Column('text') metadata!: string | null;
  /**
   * How many units the sale had sold by purchase when this ticket began to wait, and when it stopped. The audit
   * checks that they are equal, since nobody may buy while a ticket waits.
   */
  @Column('bigint') boughtBefore!: number;
  @Column('bigint') boughtAfter!: number | null;
  @Column('datetime') createdAt!: Date;
}

/** Ranks are apart from tickets, so that a draw only appends. They count from 1, with no gap. */
@Entity('ranks')
export class Rank {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('int') number!: number;
  @Column('varchar') ticketId!: string;
}

export type RankedTicket = Ticket & { rank: number | null };
