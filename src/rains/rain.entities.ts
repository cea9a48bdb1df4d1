import { Column, Entity, PrimaryColumn } from 'typeorm';

export const PACES = ['even', 'none'] as const;
export type Pace = (typeof PACES)[number];

/** Its row lock guards its rounds, prizes and wins. */
@Entity('rains')
export class Rain {
  @PrimaryColumn('varchar') id!: string;
  @Column('varbinary') senderId!: string;
  @Column('varchar') title!: string;
  @Column('int') tapsPerRound!: number;
  @Column('int') winsPerUser!: number;
  @Column('double') odds!: number;
  /** This and the next two are the highest that edits have replaced. Wins that were made under them stand. */
  @Column('double') formerOdds!: number | null;
  @Column('int') formerTaps!: number | null;
  @Column('int') formerWins!: number | null;
  /** A round that starts later has no win at `formerOdds`. */
  @Column('datetime') oddsLoweredAt!: Date | null;
  /** Since when a tap needs a solved challenge. */
  @Column('datetime') challengedAt!: Date | null;
  @Column('bigint') minShare!: number | null;
  @Column('bigint') maxShare!: number | null;
  @Column('varchar') pace!: Pace;
  @Column('varbinary') groupName!: string | null;
  /** It decides which taps are lucky. No view, event or gate has it. */
  @Column('varbinary') secret!: string;
  @Column('datetime') pausedAt!: Date | null;
  /** Counts the changes to what the gate must know. */
  @Column('int') version!: number;
  /** Nobody wins before then, because a process may still believe that nobody can. */
  @Column('datetime') quietUntil!: Date | null;
  @Column('datetime') createdAt!: Date;
}

@Entity('rain_rounds')
export class Round {
  @PrimaryColumn('varchar') rainId!: string;
  /** From 1, in the order that they were given. */
  @PrimaryColumn('int') round!: number;
  @Column('datetime') startsAt!: Date;
  @Column('datetime') endsAt!: Date;
  @Column('bigint') amount!: number;
  /** Of cash shares. So is `wonCount`. */
  @Column('int') count!: number;
  @Column('bigint') wonAmount!: number;
  @Column('int') wonCount!: number;
  @Column('bigint') refundedAmount!: number;
  @Column('varchar') refundId!: string | null;
  /** When its remainder went back to the sender. */
  @Column('datetime') closedAt!: Date | null;
}

@Entity('rain_prizes')
export class Prize {
  @PrimaryColumn('varchar') rainId!: string;
  @PrimaryColumn('int') round!: number;
  /** From 1. */
  @PrimaryColumn('int') number!: number;
  @Column('varbinary') code!: string;
  @Column('varchar') title!: string;
  @Column('int') count!: number;
  @Column('int') wonCount!: number;
  /** When it got a coupon for each of its `count`. */
  @Column('datetime') couponsAt!: Date | null;
}

/** The nth win of a prize takes its nth coupon. Only that winner sees the code. */
@Entity('rain_coupons')
export class Coupon {
  @PrimaryColumn('varchar') rainId!: string;
  @PrimaryColumn('int') round!: number;
  @PrimaryColumn('int') prize!: number;
  @PrimaryColumn('int') number!: number;
  @Column('varbinary') code!: string;
}

@Entity('rain_wins')
export class Win {
  @PrimaryColumn('varchar') rainId!: string;
  /** It holds the time of the win. A cash win's entry in the wallet has the same id. */
  @PrimaryColumn('varchar') id!: string;
  @Column('varbinary') userId!: string;
  @Column('int') round!: number;
  @Column('int') tap!: number;
  @Column('varchar') entryId!: string;
  /** 0 for a prize. */
  @Column('bigint') amount!: number;
  /** The prize's number, or 0 for cash. */
  @Column('int') prize!: number;
  /** The number of its coupon, if the prize has them. */
  @Column('int') coupon!: number | null;
  /** Where the tap came from. */
  @Column('varchar') network!: string | null;
}

export type WholeRound = Round & { prizes: Prize[] };
export type WholeRain = Rain & { rounds: WholeRound[] };
