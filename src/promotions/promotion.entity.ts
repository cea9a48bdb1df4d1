import { Column, Entity, PrimaryColumn } from 'typeorm';
import { Audience } from '../seckill';

export const LIMIT_SCOPES = ['promotion', 'slot'] as const;

export type LimitScope = (typeof LIMIT_SCOPES)[number];

/** Purchases never read or lock this row: its terms are copied to its sales, and its limit to their quotas. */
@Entity('promotions')
export class Promotion extends Audience {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') title!: string;
  @Column('int') perUserLimit!: number | null;
  @Column('varchar') limitPer!: LimitScope;
  @Column('varchar') timeZone!: string | null;
  /** As JSON: the start and the end of each in milliseconds, and its number unless that is its place in the list. */
  @Column('text') slots!: string;
  /** As a sale's. Those of its sales that have the same follow it when it changes. */
  @Column('text') delivery!: string | null;
  @Column('datetime') pausedAt!: Date | null;
  @Column('datetime') closedAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}
