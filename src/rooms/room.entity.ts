import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * A waiting room's line. Its places are tickets, which this row's lock guards, and its terms are on its sales.
 * Arrivals are numbered in two lanes: -1, -2… for those with early access who come before the start, and 1, 2… for the rest.
 */
@Entity('rooms')
export class Room {
  /** That of its first sale. */
  @PrimaryColumn('varchar') id!: string;
  /** The key of its shuffle and of its passes. It is never shown. */
  @Column('varchar') secret!: string;

  @Column('int') earlyCount!: number;
  /** How many had come by the lane's start, and so are shuffled. It is written once, which fixes the lane's ranks. */
  @Column('int') earlyShuffled!: number | null;
  @Column('int') mainCount!: number;
  @Column('int') mainShuffled!: number | null;
  /** The last rank that has had its turn. */
  @Column('int') reachedRank!: number;

  @Column('int') waitingCount!: number;
  @Column('int') leftCount!: number;
  @Column('int') calledCount!: number;
  /** Of those who were called: who still has a pass to use, who has bought, and who did not in time. */
  @Column('int') passCount!: number;
  @Column('int') boughtCount!: number;
  @Column('int') lapsedCount!: number;

  /** The passes' clock as of `tickedAt`, which is not set while it stands still. */
  @Column('bigint') clockMs!: number;
  @Column('datetime') tickedAt!: Date | null;
  /** By that clock, when the last pass is over. */
  @Column('bigint') busyUntilMs!: number;
  /** As `call-log.ts` stores them. */
  @Column('text') calls!: string | null;
}
