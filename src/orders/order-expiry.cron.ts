import { Inject, Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { type Batch, Batching, Database, groupBy, Hold, type Settings, SETTINGS, type Tx } from '../platform';
import { Providers, type ProviderTask, ProviderTasksRepository } from '../providers';
import { ORDERS_PER_BATCH, type OrderStep, OrderStepsService, saleOfStep } from './order-steps.service';
import { type OrderRef, OrdersRepository } from './orders.repository';

const MAX_BATCHES_PER_RUN = 1_000;
/** One failed call does not show that a provider is down. */
const FAILURES_UNTIL_DOWN = 2;

/** Expires unpaid orders. It needs only MySQL, and any number of workers may run it at once. */
@Injectable()
export class OrderExpiryCron {
  private readonly expiries = this.batching.queue({
    name: 'expire-order',
    size: ORDERS_PER_BATCH,
    subjectOf: saleOfStep,
    homeOf: saleOfStep,
    open: (tx, steps) => this.open(tx, steps),
  });
  private readonly heldUp = this.batching.heldUpWork();

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly orders: OrdersRepository,
    private readonly steps: OrderStepsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasksRepository,
    private readonly hold: Hold,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    const lockedIds: string[] = [];
    const expire = async (orders: OrderRef[]) =>
      lockedIds.push(...(await this.expiries.addAll(orders.map((order) => ({ order })))).flat());
    for (let batch = 0; batch < MAX_BATCHES_PER_RUN && !this.hold.isOn; batch++) {
      // Locked orders and the sales that are held up would otherwise fill every batch.
      const due = await this.database.session((sql) =>
        this.orders.due(sql, lockedIds, this.heldUp.subjectIds, ORDERS_PER_BATCH),
      );
      const work = new Map<string, Promise<unknown>>();
      for (const [saleId, own] of groupBy(due, ({ saleId }) => saleId)) work.set(saleId, expire(own));
      await this.heldUp.waitFor(work);
      // A sale that was only busy may have many more that are due.
      if (due.length < ORDERS_PER_BATCH && !(await this.heldUp.anyEndsSoon())) return;
    }
  }

  /** An order that someone else has locked is left for the next run. Its outcome is its id, and otherwise nothing. */
  private async open(tx: Tx, steps: OrderStep[]): Promise<Batch<OrderStep, string[]>> {
    const orders = await this.steps.lockWithStock(tx, steps);
    const holdUntil = new Date(tx.now.getTime() + this.settings.checkoutHoldSeconds * 1_000);
    const checkouts = orders.all.flatMap(({ saleId, checkoutId: id }) => (id ? { ownerId: saleId, id } : []));
    const tasks = await this.tasks.named(tx, checkouts);
    return {
      decide: ({ order: { id } }) => {
        if (tx.skipped.has(id) || this.hold.isOn) return [id];
        const order = orders.get(id);
        // Another worker may have put it on hold since it was found due.
        if ((order.heldUntil ?? order.payBy) > tx.now) return [];
        const task = tasks.get(order.checkoutId ?? '');
        const isClosing = task?.kind === 'expire';
        if (order.checkoutId && !isClosing) orders.closeBeforeExpiry(order);
        if (order.checkoutId && !(isClosing && this.getsNoAnswer(task))) orders.hold(order, holdUntil);
        else orders.advance(order, 'expire');
        return [];
      },
      write: orders.write,
    };
  }

  /** A task that only waits for its turn is not this, so its order is held for longer. */
  private getsNoAnswer({ provider, tries, trouble }: ProviderTask): boolean {
    return !this.providers.find(provider) || (trouble !== null && tries >= FAILURES_UNTIL_DOWN);
  }
}
