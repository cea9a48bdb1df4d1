import { Column, Entity, PrimaryColumn } from 'typeorm';

/** How far the sequencer has numbered events, webhooks have been planned, or events have been deleted. */
@Entity('event_cursors')
export class EventCursor {
  @PrimaryColumn('varchar') name!: 'sequencer' | 'webhooks' | 'purge';
  @Column('bigint') position!: number;
  /** A reader that is stopped keeps its place. */
  @Column('datetime') stoppedAt!: Date | null;
}

/** Positions in the feed keep up with the clock, so they have gaps. These rows let events be counted all the same. */
@Entity('event_gaps')
export class EventGap {
  /** Where the gap ends. */
  @PrimaryColumn('bigint') position!: number;
  /** How many positions were skipped up to here, in this gap and all earlier ones. */
  @Column('bigint') skipped!: number;
}
