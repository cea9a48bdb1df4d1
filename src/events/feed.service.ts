import { Injectable } from '@nestjs/common';
import {
  Database,
  type NumberedPeriodQuery,
  type Page,
  present,
  refuse,
  type Result,
  type Sql,
  toCursor,
} from '../platform';
import type { EventType } from './event.entity';
import { EventsRepository } from './events.repository';
import type { EventView } from './events.view';
import { fromPayload } from './payload';
import { SequencerCron } from './sequencer.cron';

/** Where an event is: in which row, and at which place in the feed. */
export interface FeedPlace {
  seq: number;
  position: number;
  type: EventType;
}

export interface TracedEvent {
  event: EventView;
  trace?: string;
}

const INDEX_DIGITS = 2;
const ID_LENGTH = 32;
const READ_TIMEOUT_MS = 5_000;
/** A page is bounded in bytes as well as in events, because one packet's recipients can take 770 KB. */
const BYTES_PER_READ = 4_000_000;

const seqsOf = (places: Pick<FeedPlace, 'seq'>[]) => places.map(({ seq }) => seq);

/** Reads events in the sequencer's order, so a new event never appears before a position that a reader has passed. */
@Injectable()
export class FeedService {
  constructor(
    private readonly database: Database,
    private readonly events: EventsRepository,
    private readonly sequencer: SequencerCron,
  ) {}

  async page(query: NumberedPeriodQuery): Promise<Result<Page<EventView>>> {
    // Number new events first, so that all that was committed before the request shows, even with no worker running.
    await this.sequencer.step();
    const end = await this.database.session((sql) => this.events.endOfFeed(sql));
    const page = await this.database.snapshot(async (sql) => {
      const { position: purged } = await this.events.cursorOf(sql, 'purge');
      const { cursor = purged } = query;
      const places = await this.withinReadLimit(sql, await this.placesAfter(sql, query, end));
      // If `from` skipped every event, move the cursor to the end. Left at the oldest event, it would soon expire.
      const hasSkipped = places.length === 0 && query.from && purged > 0;
      const reached = hasSkipped ? Math.max(end, cursor) : cursor;
      return {
        items: (await this.eventsAt(sql, places)).map(({ event }) => event),
        nextCursor: toCursor(places.at(-1)?.position ?? reached),
      };
    }, READ_TIMEOUT_MS);

    // Check for a purge after reading. On Vitess, one shard's snapshot may lack events that were purged after we read
    // the cursor.
    const { position: purged } = await this.database.session((sql) => this.events.cursorOf(sql, 'purge'));
    if ((query.cursor ?? purged) >= purged) return page;
    return refuse(
      'cursor_expired',
      'They were older than RETENTION_DAYS. Without a cursor, the feed starts at the oldest that is kept.',
    );
  }

  async placesAfter(sql: Sql, query: NumberedPeriodQuery, end: number): Promise<FeedPlace[]> {
    const { cursor = 0, limit } = query;
    const rows = await this.events.after(sql, query, end);
    const places: FeedPlace[] = [];
    for (const { seq, type, count, position: last } of rows) {
      let position = Math.max(present(last) - count, cursor);
      while (position < present(last) && places.length < limit)
        places.push({ seq: present(seq), position: ++position, type });
    }
    return places;
  }

  /** Cuts the list where its rows would exceed `BYTES_PER_READ`. The first is always kept. */
  async withinReadLimit<T extends Pick<FeedPlace, 'seq'>>(sql: Sql, places: T[]): Promise<T[]> {
    const rows = await this.events.sizesOf(sql, seqsOf(places));
    const uncounted = new Map(rows.map(({ seq, bytes }) => [seq, bytes]));
    let total = 0;
    return places.filter(({ seq }, index) => {
      total += uncounted.get(seq) ?? 0;
      uncounted.delete(seq);
      return index === 0 || total <= BYTES_PER_READ;
    });
  }

  async eventsAt(sql: Sql, places: Pick<FeedPlace, 'seq' | 'position'>[]): Promise<TracedEvent[]> {
    if (places.length === 0) return [];
    const rows = await this.events.findAll(sql, seqsOf(places));
    const batches = new Map(rows.map((row) => [row.seq, { ...row, dataAt: fromPayload(row.payload) }]));
    return places.map(({ seq, position }) => {
      const { id, type, createdAt, count, dataAt, traces, position: last } = present(batches.get(seq));
      const index = position - (present(last) - count) - 1;
      const event = {
        id: id.slice(0, ID_LENGTH - INDEX_DIGITS) + index.toString(36).padStart(INDEX_DIGITS, '0'),
        type,
        timestamp: createdAt,
        data: dataAt(index),
      };
      return { event, trace: traces?.split(',')[index] };
    });
  }
}
