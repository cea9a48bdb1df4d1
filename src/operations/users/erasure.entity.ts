import { Column, Entity, PrimaryColumn } from 'typeorm';

export const STAGES = ['events', 'actions', 'packets', 'redis', 'done'] as const;

/** What is left to do once a user's rows have their alias. It forgets both names when it is done. */
@Entity('erasures')
export class Erasure {
  @PrimaryColumn('varchar') id!: string;
  @Column('varbinary') userId!: string | null;
  @Column('varbinary') alias!: string | null;
  /** Of the id, kept for a day after the end, so that a repeat of the request searches only what is newer. */
  @Column('varbinary') digest!: string | null;
  @Column('varchar') stage!: (typeof STAGES)[number];
  /** The key of the last row that the stage has searched. */
  @Column('varchar') position!: string;
  /** Where the search starts in a table with ids. */
  @Column('varchar') firstId!: string;
  @Column('bigint') lastEventSeq!: number;
  /** Whether any row named the user. */
  @Column('boolean') hasFound!: boolean;
  @Column('datetime') createdAt!: Date;
  @Column('datetime') finishedAt!: Date | null;
}
