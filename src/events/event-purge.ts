import { Inject, Injectable } from '@nestjs/common';
import { Database, present, type Settings, SETTINGS, Tx } from '../platform';
import { DeliveriesRepository } from './deliveries.repository';
import { EventsRepository } from './events.repository';

/** A row holds up to 250 events. */
const ROWS_PER_STEP = 750;

/** Deletes old events. It works from the start of the feed only, so the `purge` cursor alone says which are gone. */
@Injectable()
export class EventPurge {
  constructor(
    private readonly database: Database,
    private readonly events: EventsRepository,
    private readonly deliveries: DeliveriesRepository,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /**
   * Returns how many rows it deleted. It stops at the first row that is not older than `before`, or that a webhook
   * needs.
   */
  step(before: Date): Promise<number> {
    return this.database.transaction(async (tx) => {
      const [{ position: cursor }, needed] = await Promise.all([
        this.events.cursorOf(tx, 'purge', 'FOR UPDATE'),
        this.firstNeeded(tx),
      ]);
      const endOfFeed = await this.events.endOfFeed(tx);
      const rows = await this.events.after(tx, { cursor, limit: ROWS_PER_STEP }, endOfFeed);
      const end = rows.findIndex(
        ({ position, createdAt }) => createdAt >= before || present(position) >= needed,
      );
      const old = end < 0 ? rows : rows.slice(0, end);
      if (old.length > 0) await this.events.deleteOldest(tx, old);
      return old.length;
    });
  }

  /**
   * The first position that webhooks still need. The lock keeps workers from adding a delivery for an event that is
   * about to be deleted.
   */
  private async firstNeeded(tx: Tx): Promise<number> {
    const { position, stoppedAt } = await this.events.cursorOf(tx, 'webhooks', 'FOR UPDATE');
    const unplanned = this.settings.webhookUrl || stoppedAt ? position + 1 : Infinity;
    return Math.min(unplanned, await this.deliveries.firstPosition(tx));
  }
}
