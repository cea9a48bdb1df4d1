import { Injectable } from '@nestjs/common';
import { OrdersRepository, wasPaid } from '../orders';
import {
  chunks,
  Clock,
  Database,
  DAY_MS,
  HOUR_MS,
  idsOf,
  ignoreOutage,
  mapPage,
  type Page,
  type Refusal,
  refuse,
} from '../platform';
import { LostRecords, type PaidOrder } from './lost-records';
import { ProviderSearch, type Unfinished } from './provider-search';
import { PulseRepository } from './pulse.repository';
import type { StraysQuery } from './recovery.dto';
import { type RecoveryView, strayView, type StrayView } from './recovery.view';
import { RestoreWatch } from './restore-watch';
import type { Stray } from './stray.entity';
import { StraysRepository } from './strays.repository';

/** A payment may have been made a while before the books would have had it. */
const MARGIN_MS = HOUR_MS;
const WITHOUT_A_HOLD_MS = 3 * DAY_MS;
/** WeChat Pay has no older bill. */
const LONGEST_MS = 88 * DAY_MS;
const ORDERS_PER_READ = 500;

export interface Findings extends RecoveryView {
  since: Date;
  strays: Stray[];
  /** Those that the events show as paid and the books do not, though no provider of Qiang's has their money. */
  lostOrders: PaidOrder[];
  /** The providers whose statements do not reach the start of the hold yet, or with no hold the present. */
  unfinished: Unfinished[];
}

/** A hold, from its start to its end. */
@Injectable()
export class RecoveryService {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly pulses: PulseRepository,
    private readonly strays: StraysRepository,
    private readonly watch: RestoreWatch,
    private readonly orders: OrdersRepository,
    private readonly search: ProviderSearch,
  ) {}

  state(): Promise<RecoveryView> {
    return this.database.session(async (sql) => {
      const { heldSince, lostAfter } = await this.pulses.read(sql);
      return { heldSince, lostAfter, openStrays: await this.strays.countOpen(sql) };
    });
  }

  list(query: StraysQuery): Promise<Page<StrayView>> {
    return this.database.session(async (sql) =>
      mapPage(await this.strays.page(sql, { status: query.status }, query), strayView),
    );
  }

  /** For a restore that no witness is left to tell of. */
  async declare(lostAfter?: Date): Promise<RecoveryView> {
    await this.database.session((sql) => this.pulses.hold(sql, lostAfter));
    return this.state();
  }

  async examine(from?: Date, records = new LostRecords()): Promise<Findings> {
    const { lostAfter, heldSince } = await this.watch.look();
    const nowMs = this.clock.now().getTime();
    const sinceMs =
      from?.getTime() ?? (lostAfter ? lostAfter.getTime() - MARGIN_MS : nowMs - WITHOUT_A_HOLD_MS);
    const since = new Date(Math.max(sinceMs, nowMs - LONGEST_MS));
    const unfinished = this.search.unfinishedAt(heldSince ?? new Date(nowMs));
    await this.search.run(since, [...records.leads.values()]);
    return {
      ...(await this.state()),
      since,
      strays: await this.database.session((sql) => this.strays.unsettled(sql)),
      lostOrders: await this.unpaidAmong(records.paidElsewhereSince(since)),
      unfinished,
    };
  }

  /** Searches once more, and ends the hold. Unless it is forced, no payment may be left whose unit could be sold again. */
  async resume(isForced: boolean): Promise<Refusal | undefined> {
    const { heldSince } = await this.watch.look();
    if (!heldSince) return refuse('invalid_state', 'Nothing is on hold.');
    const obstacle = isForced
      ? void (await this.examine().catch(ignoreOutage))
      : obstacleIn(await this.examine());
    if (obstacle) return refuse('invalid_state', `${obstacle} To resume all the same, add --force.`);
    const isReleased = await this.database.session((sql) => this.pulses.release(sql, heldSince));
    return isReleased ? undefined : refuse('invalid_state', 'The hold has changed meanwhile. Look again.');
  }

  private async unpaidAmong(orders: PaidOrder[]): Promise<PaidOrder[]> {
    const unpaid: PaidOrder[] = [];
    for (const some of chunks(orders, ORDERS_PER_READ)) {
      const stored = await this.database.session((sql) => this.orders.findAll(sql, idsOf(some)));
      const paidIds = new Set(idsOf(stored.filter(wasPaid)));
      unpaid.push(...some.filter(({ id }) => !paidIds.has(id)));
    }
    return unpaid;
  }
}

function obstacleIn({ openStrays, unfinished }: Findings): string | undefined {
  if (openStrays > 0) return `Strays that are still open: ${openStrays}.`;
  if (unfinished.length > 0)
    return `The statement of ${unfinished.map(({ provider }) => provider).join(' and ')} for the day of the restore is not ready.`;
  return undefined;
}
