import { Column, Entity, PrimaryColumn } from 'typeorm';

/** One per-user limit over several sales: those of a promotion, or of one of its slots. */
@Entity('quotas')
export class Quota {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') promotionId!: string;
  @Column('int') slot!: number | null;
  /** Units are counted even while there is none, since an operator may set one. */
  @Column('int') perUserLimit!: number | null;
  /** The highest that it ever had, which the audit holds every user to. There is none if it ever had none. */
  @Column('int') highestLimit!: number | null;
}

/** A user's units, unpaid and paid, over a quota's sales. The quota's row lock guards it. */
@Entity('quota_holdings')
export class QuotaHolding {
  @PrimaryColumn('varchar') quotaId!: string;
  @PrimaryColumn('varbinary') userId!: string;
  @Column('bigint') units!: number;
}

export type QuotaUser = Pick<QuotaHolding, 'quotaId' | 'userId'>;
