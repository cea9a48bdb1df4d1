import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type OrderStep, OrderStepsService } from '../orders';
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
import { CheckoutStepsService } from './checkout-steps.service';
import { CheckoutsRepository } from './checkouts.repository';

/** Without a `closedId`, the checkout could not be closed yet, and expiry leaves a task to try again. */
type Expiry = OrderStep & { closedId?: string };

/**
 * Ends checkouts. Either the provider notifies us of a payment, or we ask about the checkout or close it, which
 * reveals a payment whose notification was lost.
 */
@Injectable()
export class CheckoutEndingsService implements OnModuleInit {
  private readonly read = this.database.batchedRead(async (sql, names: Pick<Checkout, 'saleId' | 'id'>[]) => {
    const found = await this.checkouts.named(sql, names);
    return names.map(({ id }) => found.get(id));
  });
  private readonly expiries = this.orders.queue('expire-held-order', async (tx, steps: Expiry[]) => {
    const orders = await this.orders.lockWithStock(tx, steps);
    const decide = ({ order: { id }, closedId }: Expiry) => {
      const order = orders.get(id);
      if (order.checkoutId === closedId) orders.endCheckout(order);
      orders.advance(order, 'expire');
    };
    return { decide, write: orders.write };
  });

  constructor(
    private readonly database: Database,
    private readonly checkouts: CheckoutsRepository,
    private readonly orders: OrderStepsService,
    private readonly steps: CheckoutStepsService,
    private readonly payments: PaymentsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
  ) {}

  onModuleInit(): void {
    for (const kind of ['close', 'expire'] as const) this.tasks.handle(kind, (task) => this.runClose(task));
    for (const kind of ['poll', 'look'] as const) this.tasks.handle(kind, (task) => this.runPoll(task));
  }

  /**
   * Closes a checkout at its provider. If it turns out to be paid, the payment is committed before this returns.
   * `ifUnanswered` handles an outage of the provider, which is otherwise thrown.
   */
  async close(checkout: Checkout, ifUnanswered?: typeof ignoreOutage): Promise<CheckoutState | undefined> {
    const started = asStarted(checkout);
    if (!started) return 'closed';
    const state = await this.providers
      .ask(checkout.provider, 'close a checkout', (each) => each.close(started))
      .catch(ifUnanswered);
    if (typeof state === 'object') await this.store(checkout, state);
    return state;
  }

  /**
   * Stores a payment that a provider notified us of, if the checkout is really ours. The shop's own payments on the
   * same merchant account may have numbers that look like ours.
   */
  async reportNotified(provider: string, charge: Charge): Promise<ReportResult> {
    const reported = await this.payments.reportCharge(provider, charge, { onlyIfOpen: true });
    if (!(reported instanceof Refusal) || reported.code !== 'invalid_state') return reported;
    const order = await this.orders.find(idInNumber(charge.checkoutId));
    if (order instanceof Refusal) return refuse('not_found');
    const checkout = await this.read({ saleId: order.saleId, id: charge.checkoutId });
    if (checkout?.provider !== provider) return refuse('not_found');
    return this.payments.reportCharge(provider, charge);
  }

  private async store({ provider }: Checkout, charge: Charge): Promise<void> {
    const reported = await this.payments.reportCharge(provider, charge);
    if (reported instanceof Refusal) throw new Outage(`A payment could not be stored: ${reported.code}`);
  }

  private async runPoll({ ownerId: saleId, id }: Task): Promise<TaskOutcome> {
    const checkout = await this.read({ saleId, id });
    const started = asStarted(checkout);
    if (!checkout || !started) return 'done';
    const state = await this.providers.ask(checkout.provider, 'query a checkout', (each) =>
      each.query(started),
    );
    if (mayBePaid(state)) return 'again';
    if (typeof state === 'object') return this.store(checkout, state).then(() => 'done');
    const order = await this.orders.find(checkout.orderId);
    if (!(order instanceof Refusal))
      await this.steps.take(order, (checkouts, locked) => checkouts.noteClosed(locked, id));
    return 'done';
  }

  private async runClose({ ownerId: saleId, id, kind }: Task): Promise<TaskOutcome> {
    const checkout = await this.read({ saleId, id });
    if (!checkout) return 'done';
    const isOver = !mayBePaid(await this.close(checkout));
    if (kind === 'expire') {
      const order = await this.orders.find(checkout.orderId);
      if (!(order instanceof Refusal)) await this.expiries.add({ order, closedId: isOver ? id : undefined });
    }
    // A payment that still comes would count as late.
    return isOver ? 'done' : 'again';
  }
}

const mayBePaid = (state: CheckoutState | undefined) => state === 'open' || state === 'processing';
