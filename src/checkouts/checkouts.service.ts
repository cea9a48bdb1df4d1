import { Injectable } from '@nestjs/common';
import { RateLimits } from '../access';
import {
  CheckoutLooksService,
  OrdersRepository,
  OrderStepsService,
  type OrderView,
  PaymentsRepository,
  type OrderRef,
} from '../orders';
import {
  type ActionLogWriter,
  Answer,
  Database,
  ignoreOutage,
  onlyPage,
  Outage,
  type Page,
  Refusal,
  refuse,
  type Result,
} from '../platform';
import { type CheckoutState, ProviderBusy, ProviderTasksRepository } from '../providers';
import type { Amender } from './amendments';
import type { Checkout } from './checkout.entity';
import { CheckoutEndingsService } from './checkout-endings.service';
import { type CheckoutRequest, CheckoutRequests } from './checkout-requests';
import { CheckoutStartsService } from './checkout-starts.service';
import { CheckoutStepsService } from './checkout-steps.service';
import { CheckoutsRepository } from './checkouts.repository';
import { checkoutView, type CheckoutView } from './checkouts.view';
import { OpenCheckoutConflict } from './locked-checkouts';

/**
 * How many checkouts one request may close. With no bound, a buyer who keeps opening new ones could block an
 * adjustment.
 */
const MAX_CLOSINGS = 3;

function ignoreUnlessBusy(error: unknown): undefined {
  if (error instanceof ProviderBusy) throw error;
  return ignoreOutage(error);
}

@Injectable()
export class CheckoutsService {
  private readonly readOrder = this.database.batchedFind((sql, ids) =>
    this.ordersRepository.findAll(sql, ids),
  );

  constructor(
    private readonly database: Database,
    private readonly limits: RateLimits,
    private readonly orders: OrderStepsService,
    private readonly steps: CheckoutStepsService,
    private readonly starts: CheckoutStartsService,
    private readonly looks: CheckoutLooksService,
    private readonly tasks: ProviderTasksRepository,
    private readonly endings: CheckoutEndingsService,
    private readonly checkouts: CheckoutsRepository,
    private readonly payments: PaymentsRepository,
    private readonly ordersRepository: OrdersRepository,
    private readonly requests: CheckoutRequests,
  ) {}

  /**
   * The checkout is committed before the provider is called, and its link before the buyer sees it. So Qiang knows of
   * every link that can be paid.
   */
  async start(request: CheckoutRequest): Promise<Result<Answer<CheckoutView>>> {
    const { orderId, userId } = request;
    const order =
      (await this.limits.countApart('checkout', userId)) ?? (await this.orders.find(orderId, userId));
    if (order instanceof Refusal) return order;
    const read = this.requests.read(request);
    if (read instanceof Refusal) return read;
    const { options, buyer } = read;

    const checkout = await this.retryAfterClosing(
      (closedId) =>
        this.steps.take(order, (checkouts, locked) => checkouts.reserve(locked, options, closedId)),
      // A provider that is down must not keep the buyer from another. If both get paid, the second is refunded.
      (earlier) =>
        this.endings.close(earlier, earlier.provider === options.provider ? ignoreUnlessBusy : ignoreOutage),
    ).catch((error: unknown) => this.giveTurn(order, error));
    if (checkout instanceof Refusal) return checkout;
    if (!checkout.handout) return this.starts.start(order, checkout, options, buyer);
    this.looks.lookAt({ saleId: order.saleId, checkoutId: checkout.id });
    return new Answer(200, checkoutView(checkout, 'open'));
  }

  /** The buyer is back from the provider, and has probably paid. */
  async noteReturn(orderId: string): Promise<void> {
    const order = await this.readOrder(orderId).catch(ignoreOutage);
    if (order) this.looks.lookAt(order);
  }

  /** Changes an order's terms, after closing a checkout that the change outdates. Operators pass no `userId`. */
  async amend(
    orderId: string,
    amender: Amender,
    { userId, logAction }: { userId?: string; logAction?: ActionLogWriter },
  ): Promise<Result<OrderView>> {
    const order = await this.orders.find(orderId, userId);
    if (order instanceof Refusal) return order;
    const logFinalOutcome: ActionLogWriter = (tx, outcome) => {
      if (!(outcome instanceof OpenCheckoutConflict)) logAction?.(tx, outcome);
    };
    return this.retryAfterClosing(
      (closedId) =>
        this.steps.take(
          order,
          (checkouts, locked) => checkouts.amend(locked, amender, closedId),
          logFinalOutcome,
        ),
      (earlier) => this.endings.close(earlier),
    ).catch((error: unknown) => this.giveTurn(order, error));
  }

  /** Newest first. */
  list(orderId: string): Promise<Result<Page<CheckoutView>>> {
    return this.database.session(async (sql) => {
      const order = await this.ordersRepository.find(sql, orderId);
      if (!order) return refuse('not_found');
      const checkouts = await this.checkouts.ofOrders(sql, [order]);
      // A task ends only after the payment that it found is stored, so tasks are read first.
      const tasks = await this.tasks.named(
        sql,
        checkouts.map(({ saleId, id }) => ({ ownerId: saleId, id })),
      );
      const payments = await this.payments.ofOrder(sql, orderId);
      const viewOf = (checkout: Checkout) => {
        const { id, handout } = checkout;
        if (payments.some(({ checkoutId }) => checkoutId === id)) return checkoutView(checkout, 'paid');
        return checkoutView(
          checkout,
          id === order.checkoutId ? 'open' : 'closed',
          handout !== null && tasks.has(id),
        );
      };
      return onlyPage(checkouts.reverse().map(viewOf));
    });
  }

  /** Runs `step`. If an open checkout conflicts with it, closes that at its provider and runs `step` again. */
  private async retryAfterClosing<T>(
    step: (closedId?: string) => Promise<Result<T | OpenCheckoutConflict>>,
    close: (checkout: Checkout) => Promise<CheckoutState | undefined>,
  ): Promise<Result<T>> {
    for (let closedId: string | undefined, closings = 0; closings < MAX_CLOSINGS; closings++) {
      const outcome = await step(closedId);
      if (!(outcome instanceof OpenCheckoutConflict)) return outcome;
      // If closing finds it paid, the order is paid by now, and the next try of the step refuses.
      if ((await close(outcome.checkout)) === 'processing')
        return refuse('invalid_state', 'A payment is under way.');
      closedId = outcome.checkout.id;
    }
    throw new Outage('An order keeps getting new checkouts');
  }

  /** If a busy provider could not close the open checkout, the order waits for its turn. */
  private giveTurn(order: OrderRef, error: unknown): Promise<Refusal> {
    if (!(error instanceof ProviderBusy)) throw error;
    return this.steps.take(order, (checkouts, locked) => checkouts.putOffClosing(locked, error.waitMs));
  }
}
