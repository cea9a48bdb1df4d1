import { InjectQueue } from '@nestjs/bullmq';
import { Inject, Injectable } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { Database, type Settings, SETTINGS, withDeadline } from '../platform';
import { DeliveriesRepository } from './deliveries.repository';
import type { DueDelivery } from './deliveries.service';
import { EventsRepository } from './events.repository';
import { EventView, type WebhooksView } from './events.view';
import { WEBHOOK_QUEUE } from './webhooks.processor';

const QUEUE_TIMEOUT_MS = 3_000;

/** What operators see of webhooks, and can do about them. */
@Injectable()
export class WebhooksService {
  constructor(
    private readonly database: Database,
    private readonly events: EventsRepository,
    private readonly deliveries: DeliveriesRepository,
    @InjectQueue(WEBHOOK_QUEUE) private readonly queue: Queue<DueDelivery>,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** A stop is reported even by a process with no `WEBHOOK_URL`, since only the workers may have that setting. */
  state(): Promise<WebhooksView> {
    return this.database.session(async (sql) => {
      const { position, stoppedAt } = await this.events.cursorOf(sql, 'webhooks');
      if (!stoppedAt && !this.settings.webhookUrl) return { status: 'off', stoppedAt, backlog: 0 };
      // The backlog is the deliveries that are owed, and the events that have not been looked at yet.
      const owed = await this.deliveries.count(sql);
      const numbered = await this.events.cursorOf(sql, 'sequencer');
      const purged = await this.events.cursorOf(sql, 'purge');
      const [all, seen] = await Promise.all([
        this.events.countUpTo(sql, numbered.position),
        this.events.countUpTo(sql, Math.max(position, purged.position)),
      ]);
      return { status: stoppedAt ? 'stopped' : 'sending', stoppedAt, backlog: owed + all - seen };
    });
  }

  async resume(): Promise<WebhooksView> {
    await this.database.transaction((tx) => this.events.resume(tx, 'webhooks'));
    return this.state();
  }

  /** Removes the waiting jobs whose copy of an event is outdated. Each is made again from MySQL when its lease ends. */
  async withdrawJobs(isOutdated: (event: EventView) => boolean): Promise<void> {
    const jobs = await withDeadline(this.queue.getWaiting(), QUEUE_TIMEOUT_MS, 'Redis');
    const removals = jobs
      .filter(({ data }) => isOutdated(data.event))
      .map(({ id = '' }) => this.queue.remove(id));
    await withDeadline(Promise.all(removals), QUEUE_TIMEOUT_MS, 'Redis');
  }
}
