import { Inject, Injectable, Logger } from '@nestjs/common';
import { Batcher, Database, present, type Settings, SETTINGS, SetupError, type Tx } from '../platform';
import { DeliveriesRepository, type NextTry } from './deliveries.repository';
import { EVENT_VIEWS } from './event.entity';
import { EventsRepository } from './events.repository';
import { FeedService, type TracedEvent } from './feed.service';
import type { Reply } from './receiver';
import { retryPauseMs } from './retries';

/** A delivery that is handed out and not reported within this time is handed out again. */
const REDELIVER_AFTER_MS = 30_000;
const PLAN_STEP = 2_000;
const MAX_PLAN_STEPS = 20;
const EVENT_TYPES = Object.keys(EVENT_VIEWS);

export interface DueDelivery extends TracedEvent {
  position: number;
  failures: number;
}

interface DeliveryReport extends DueDelivery {
  reply: Reply | { outcome: 'unsent' };
}

/** Which webhooks are owed, and when each is next tried. */
@Injectable()
export class DeliveriesService {
  private readonly logger = new Logger(DeliveriesService.name);
  private readonly wanted: string[];
  private readonly reports = new Batcher((reports: DeliveryReport[]) => this.record(reports), {
    lanes: 1,
    size: 500,
  });

  constructor(
    private readonly database: Database,
    private readonly deliveries: DeliveriesRepository,
    private readonly events: EventsRepository,
    private readonly feed: FeedService,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.wanted = settings.webhookEvents ?? EVENT_TYPES.filter((type) => type !== 'packet.claimed');
    if (!this.wanted.every((type) => EVENT_TYPES.includes(type)))
      throw new SetupError(`WEBHOOK_EVENTS must list some of ${EVENT_TYPES.join(', ')}`);
  }

  /**
   * Leases the deliveries that are due. New ones are made from the feed only when too few are due, so a receiver that
   * is down does not fill the table.
   */
  takeDue(limit: number): Promise<DueDelivery[] | 'stopped'> {
    return this.database.transaction(async (tx) => {
      const { position: planned, stoppedAt } = await this.events.cursorOf(tx, 'webhooks', 'FOR UPDATE');
      if (stoppedAt) return 'stopped';
      let due = await this.deliveries.due(tx, limit);
      if (due.length < limit && (await this.plan(tx, planned, limit - due.length)))
        due = await this.deliveries.due(tx, limit);
      due = await this.feed.withinReadLimit(tx, due);
      const taken = due.map(({ position }) => ({ position, pauseMs: REDELIVER_AFTER_MS, hasFailed: false }));
      await this.deliveries.postpone(tx, taken);
      const events = await this.feed.eventsAt(tx, due);
      return due.map(({ position, failures }, place) => ({
        position,
        failures,
        ...present(events[place]),
      }));
    });
  }

  async report(delivery: DueDelivery, reply: DeliveryReport['reply']): Promise<void> {
    await this.reports.add({ ...delivery, reply });
  }

  /** Adds deliveries for the events after position `planned`, until there are `enough`. Returns how many it added. */
  private async plan(tx: Tx, planned: number, enough: number): Promise<number> {
    let [cursor, found] = [planned, 0];
    const end = await this.events.endOfFeed(tx);
    for (let step = 0; step < MAX_PLAN_STEPS && found < enough; step++) {
      const places = await this.feed.placesAfter(tx, { cursor, limit: PLAN_STEP }, end);
      const owed = places.filter(({ type }) => this.wanted.includes(type));
      this.deliveries.queueInsert(tx, owed);
      cursor = places.at(-1)?.position ?? cursor;
      found += owed.length;
      if (places.length < PLAN_STEP) break;
    }
    if (cursor > planned) await this.events.moveCursor(tx, 'webhooks', cursor);
    return found;
  }

  private async record(reports: DeliveryReport[]): Promise<void[]> {
    const nextTries = reports.map(nextTryOf);
    const retries = nextTries.filter((next) => next !== undefined);
    const ended = reports.filter((_, index) => !nextTries[index]);
    await this.database.transaction(async (tx) => {
      if (reports.some(({ reply }) => reply.outcome === 'gone')) await this.events.stop(tx, 'webhooks');
      await this.deliveries.postpone(tx, retries);
      await this.deliveries.remove(tx, ended);
    });
    for (const { reply, event } of ended) {
      if (reply.outcome === 'failed')
        this.logger.error({ msg: 'Gave up a webhook. The event stays in the feed.', eventId: event.id });
    }
    return [];
  }
}

/** When to try again, or `undefined` if it is delivered or given up. While webhooks are stopped, no try is used up. */
function nextTryOf({ position, failures, reply }: DeliveryReport): NextTry | undefined {
  if (reply.outcome === 'delivered') return undefined;
  if (reply.outcome !== 'failed') return { position, pauseMs: 0, hasFailed: false };
  const pauseMs = retryPauseMs(failures, reply.askedSeconds);
  return pauseMs === undefined ? undefined : { position, pauseMs, hasFailed: true };
}
