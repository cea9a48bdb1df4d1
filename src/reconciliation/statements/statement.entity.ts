import { Column, Entity, PrimaryColumn } from 'typeorm';

export const FIGURES = ['taken', 'refunded', 'disputed', 'toppedUp', 'paidOut'] as const;

export type Figure = (typeof FIGURES)[number];

export const QUARTER_HOUR_MS = 900_000;

/** By the quarter of an hour within the statement's day, from 0. A day in any time zone is made of whole ones. */
export type QuarterSums = Record<number, Partial<Record<Figure | 'differenceCount', number>>>;

/** The last check of one day of a provider's books against ours. */
@Entity('statements')
export class Statement {
  @PrimaryColumn('varchar') provider!: string;
  @PrimaryColumn('varchar') day!: string;
  @Column('int') lineCount!: number;
  @Column('int') differenceCount!: number;
  /** The first of them, as JSON. */
  @Column('text') differences!: string;
  /** When the provider's day began. A check by an earlier release has neither this nor the next. */
  @Column('datetime') startsAt!: Date | null;
  /** The provider's own figures, as JSON of `QuarterSums`. */
  @Column('text') sums!: string | null;
  @Column('datetime') checkedAt!: Date;
}
