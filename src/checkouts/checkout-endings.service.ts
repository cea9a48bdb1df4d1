import { Injectable, type OnModuleInit } from '@nestjs/common';
import { OrderStepsService } from '../orders';
import { PaymentsService, type ReportResult } from '../payments';
import { Database, type ignoreOutage, Outage, Refusal, refuse } from '../platform';
import {
  type Charge,
  type CheckoutState,
  idInNumber,
  Providers,
  ProviderTasks,
  type Task,
  type TaskOutcome,
} from '../providers';
import { asStarted, type Checkout } from './checkout.entity';
import { CheckoutsRepository } from './checkouts.repository';

/** Ends checkouts: with the payment that a provider tells of, or by closing them there, which finds any that it did not. */
@Injectable()
export class CheckoutEndingsService implements OnModuleInit {
  private readonly read = this.database.batchedRead(async (sql, tasks: Pick<Task, 'ownerId' | 'id'>[]) => {
    const found = await this.checkouts.named(
      sql,
      tasks.map(({ ownerId, id }) => ({ saleId: ownerId, id })),
    );
    return tasks.map(({ id }) => found.get(id));
  });
  private readonly expiries = this.orders.queue('expire-held-order', async (tx, steps) => {
    const orders = await this.orders.lockWithStock(tx, steps);
    return { decide: ({ order }) => orders.advance(orders.get(order.id), 'expire'), write: orders.write };
  });

  constructor(
    private readonly database: Database,
    private readonly checkouts: CheckoutsRepository,
    private readonly orders: OrderStepsService,
    private readonly payments: PaymentsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
  ) {}

  onModuleInit(): void {
    for (const kind of ['close', 'expire'] as const) this.tasks.handle(kind, (task) => this.runTask(task));
  }

  /** If it turns out to be paid, the payment is committed before this returns. `ifUnanswered` may catch an outage. */
  async close(checkout: Checkout, ifUnanswered?: typeof ignoreOutage): Promise<CheckoutState | undefined> {
    const started = asStarted(checkout);
    if (!started) return 'closed';
    const state = await this.providers
      .ask(checkout.provider, 'close a checkout', (each) => each.close(started))
      .catch(ifUnanswered);
    const reported =
      typeof state === 'object' && (await this.payments.reportCharge(checkout.provider, state));
    if (reported instanceof Refusal) throw new Outage(`A payment could not be stored: ${reported.code}`);
    return state;
  }

  /** The payment that a notification tells of. A shop's own payments on the same account may have numbers like ours. */
  async reportNotified(provider: string, charge: Charge): Promise<ReportResult> {
    const reported = await this.payments.reportCharge(provider, charge, { onlyIfOpen: true });
    if (!(reported instanceof Refusal) || reported.code !== 'invalid_state') return reported;
    const order = await this.orders.find(idInNumber(charge.checkoutId));
    const checkout =
      order instanceof Refusal
        ? undefined
        : await this.read({ ownerId: order.saleId, id: charge.checkoutId });
    return checkout?.provider === provider
      ? this.payments.reportCharge(provider, charge)
      : refuse('not_found');
  }

  private async runTask(task: Task): Promise<TaskOutcome> {
    const checkout = await this.read(task);
    if (!checkout) return 'done';
    const state = await this.close(checkout);
    if (task.kind === 'expire') {
      const order = await this.orders.find(checkout.orderId);
      if (!(order instanceof Refusal)) await this.expiries.add({ order });
    }
    // Money may still come for these, and is then late.
    return state === 'open' || state === 'processing' ? 'again' : 'done';
  }
}
