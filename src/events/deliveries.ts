import { Inject, Injectable, Logger } from '@nestjs/common';
import {
  Batcher,
  Database,
  groupBy,
  SETTINGS,
  type Settings,
  SetupError,
  type Sql,
  type Tx,
} from '../platform';
import { lockCursor, moveCursor } from './cursors';
import { Delivery } from './delivery.entity';
import { EVENT_TYPES } from './event.entity';
import type { EventView } from './events.view';
import { Feed } from './feed';

const [MINUTE, HOUR] = [60, 3_600];
/** The pause after each failure in turn: a little over three days in all. */
const RETRY_SECONDS = [
  1,
  2,
  5,
  15,
  MINUTE,
  5 * MINUTE,
  30 * MINUTE,
  2 * HOUR,
  5 * HOUR,
  10 * HOUR,
  14 * HOUR,
  20 * HOUR,
  24 * HOUR,
];
/** A delivery that is handed out and not reported within this time is handed out again. */
const LEASE_SECONDS = 30;
const PLAN_STEP = 2_000;
const MAX_PLAN_STEPS = 20;

export interface Attempt {
  position: number;
  failures: number;
  event: EventView;
}

interface Report extends Attempt {
  delivered: boolean;
}

/** Which webhooks are owed, and when each is next tried. */
@Injectable()
export class Deliveries {
  private readonly logger = new Logger(Deliveries.name);
  private readonly wanted: string[];
  private readonly reports = new Batcher((reports: Report[]) => this.record(reports), {
    lanes: 1,
    size: 500,
  });

  constructor(
    private readonly database: Database,
    private readonly feed: Feed,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.wanted = settings.webhookEvents ?? EVENT_TYPES.filter((type) => type !== 'packet.claimed');
    if (!this.wanted.every((type) => EVENT_TYPES.some((known) => known === type))) {
      throw new SetupError(`WEBHOOK_EVENTS must list some of ${EVENT_TYPES.join(', ')}`);
    }
  }

  /** The feed is followed only as fast as deliveries are made, so a dead receiver causes no writes. */
  takeDue(limit: number): Promise<Attempt[]> {
    return this.database.transaction(async (tx) => {
      const planned = await lockCursor(tx, 'webhooks');
      let due = await dueRows(tx, limit);
      if (due.length < limit && (await this.plan(tx, planned, limit - due.length)))
        due = await dueRows(tx, limit);
      due = await this.feed.fitting(tx, due);
      await postpone(tx, due, LEASE_SECONDS, 0);
      const events = await this.feed.eventsAt(tx, due);
      return due.map(({ position, failures }, index) => ({
        position,
        failures,
        event: events[index] as EventView,
      }));
    });
  }

  async report(attempt: Attempt, delivered: boolean): Promise<void> {
    await this.reports.add({ ...attempt, delivered });
  }

  /** Deliveries that are owed, and events that have not been looked at yet. */
  async backlog(): Promise<number> {
    const [row] = await this.database.session((sql) =>
      sql.rows<{ backlog: number }>(
        `SELECT (SELECT COUNT(*) FROM webhook_deliveries) + SUM(IF(name = 'webhooks', -position, position)) AS backlog FROM event_cursors`,
      ),
    );
    return row?.backlog ?? 0;
  }

  /** Follows the feed until it has found enough wanted events, and returns how many it did. */
  private async plan(tx: Tx, planned: number, enough: number): Promise<number> {
    let [cursor, found] = [planned, 0];
    for (let step = 0; step < MAX_PLAN_STEPS && found < enough; step++) {
      const places = await this.feed.placesAfter(tx, { cursor, limit: PLAN_STEP });
      const owed = places.filter(({ type }) => this.wanted.includes(type));
      await tx.insert(
        Delivery,
        owed.map(({ position, seq }) => ({ position, seq, failures: 0, dueAt: tx.now })),
      );
      cursor = places.at(-1)?.position ?? cursor;
      found += owed.length;
      if (places.length < PLAN_STEP) break;
    }
    if (cursor > planned) await moveCursor(tx, 'webhooks', cursor);
    return found;
  }

  private async record(reports: Report[]): Promise<void[]> {
    const byPause = groupBy(reports, ({ delivered, failures }) =>
      delivered ? undefined : RETRY_SECONDS[failures],
    );
    await this.database.transaction(async (tx) => {
      for (const [seconds, own] of byPause) {
        if (seconds) await postpone(tx, own, seconds, 1);
        else
          await tx.run('DELETE FROM webhook_deliveries WHERE position IN (?)', [
            own.map(({ position }) => position),
          ]);
      }
    });
    for (const { delivered, event } of byPause.get(undefined) ?? []) {
      if (!delivered)
        this.logger.error({ msg: 'Gave up a webhook. The event stays in the feed.', eventId: event.id });
    }
    return [];
  }
}

function dueRows(sql: Sql, limit: number): Promise<Delivery[]> {
  return sql.rows(
    'SELECT * FROM webhook_deliveries FORCE INDEX (by_due) WHERE dueAt <= ? ORDER BY dueAt LIMIT ?',
    [sql.now, limit],
  );
}

async function postpone(
  tx: Tx,
  deliveries: { position: number }[],
  seconds: number,
  newFailures: number,
): Promise<void> {
  if (deliveries.length === 0) return;
  await tx.run(
    'UPDATE webhook_deliveries FORCE INDEX (PRIMARY) SET dueAt = ?, failures = failures + ? WHERE position IN (?)',
    [new Date(tx.now.getTime() + seconds * 1_000), newFailures, deliveries.map(({ position }) => position)],
  );
}
