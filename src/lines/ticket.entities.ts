import { Column, Entity, PrimaryColumn } from 'typeorm';
import { type Code, newId } from '../platform';
import type { Buyer } from '../seckill';

/** For each user and line. It is far above what a shopper does, and keeps a script from filling the disk. */
export const MAX_REJOINS = 20;

/** One user's place in a line: a raffle, a waiting list or a waiting room. The row of that sale or room guards it. */
@Entity('tickets')
export class Ticket {
  /** The line. A room has the id of its first sale. */
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('varbinary') userId!: string;
  /** How many tickets the user has had in this line before. */
  @Column('tinyint') rejoins!: number;
  /**
   * Its turn makes it `passed_over`, or else `offered` a unit. In a room it is `called` instead, and then `bought` or
   * `lapsed`. Withdrawing makes it `unlisted` before a raffle's close, and otherwise `withdrawn`, which keeps its number.
   */
  @Column('varchar') state!:
    'waiting' | 'passed_over' | 'offered' | 'called' | 'bought' | 'lapsed' | 'withdrawn' | 'unlisted';
  /** Why it was passed over. */
  @Column('varchar') reason!: Code | null;
  @Column('varchar') orderId!: string | null;
  @Column('text') metadata!: string | null;
  /**
   * How many units the sale had sold by purchase when this ticket began to wait, and when it stopped. The audit
   * checks that they are equal, since nobody may buy while a ticket waits for an offer.
   */
  @Column('bigint') boughtBefore!: number;
  @Column('bigint') boughtAfter!: number | null;
  @Column('datetime') calledAt!: Date | null;
  /** By its room's clock. */
  @Column('bigint') passEndsAtMs!: number | null;
  @Column('datetime') createdAt!: Date;
}

/**
 * Numbers are apart from tickets, so that a draw only appends. They count from 1, with no gap. A ticket's number is its
 * rank, except in a room, which works ranks out from the numbers of arrival.
 */
@Entity('ranks')
export class Rank {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('int') number!: number;
  @Column('varchar') ticketId!: string;
}

/** With the status of its offer's order. */
export type NumberedTicket = Ticket & { number: number | null; orderStatus: string | null };

/** `earlier` is the user's last ticket in this line. */
export function newTicket({ saleId, userId }: Buyer, earlier: Ticket | undefined, now: Date): NumberedTicket {
  return {
    saleId,
    id: newId(now),
    userId,
    rejoins: earlier ? earlier.rejoins + 1 : 0,
    state: 'waiting',
    reason: null,
    orderId: null,
    metadata: null,
    boughtBefore: 0,
    boughtAfter: null,
    calledAt: null,
    passEndsAtMs: null,
    createdAt: now,
    number: null,
    orderStatus: null,
  };
}
