import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import type { OrderRef } from '../orders';
import { type Answer, Clock, present, type Result } from '../platform';
import { BudgetsService, type BuyerContext, ProviderBusy, Providers } from '../providers';
import type { Checkout } from './checkout.entity';
import { CheckoutStepsService } from './checkout-steps.service';
import type { CheckoutView } from './checkouts.view';
import { type CheckoutOptions, comeBackIn } from './locked-checkouts';

/** A turn that comes sooner than this is waited for within the request. */
const SHORTEST_WAIT_MS = 1_000;
/** With less time left than this, even such a wait is made up for. */
const NEAR_THE_END_MS = 10_000;
/** A buyer who comes later than this joins the line again. */
const TURN_LASTS_MS = 60_000;

const waits = new Counter({
  name: 'qiang_checkout_waits_total',
  help: "Checkouts that were given a later turn, to keep to a provider's limit.",
  labelNames: ['provider'],
});

/** Gets a checkout's link from its provider, or gives the buyer a turn if more are asking than the provider takes. */
@Injectable()
export class CheckoutStartsService {
  constructor(
    private readonly clock: Clock,
    private readonly steps: CheckoutStepsService,
    private readonly providers: Providers,
    private readonly budgets: BudgetsService,
  ) {}

  async start(
    order: OrderRef,
    checkout: Checkout,
    { lifeMs, needsNoCall }: CheckoutOptions,
    buyer: BuyerContext,
  ): Promise<Result<Answer<CheckoutView>>> {
    const { id, provider, turnAt } = checkout;
    const takeTurn = () => this.budgets.takeTurn(present(this.providers.find(provider)));
    const putOff = (waitMs: number) => {
      waits.inc({ provider });
      return this.steps.take(order, (checkouts, locked) => checkouts.putOff(locked, id, waitMs, lifeMs));
    };
    if (!needsNoCall) {
      const untilTurnMs = (turnAt?.getTime() ?? 0) - this.clock.now().getTime();
      if (untilTurnMs > 0) return comeBackIn(untilTurnMs);
      const waitMs = untilTurnMs > -TURN_LASTS_MS ? 0 : await takeTurn();
      const isNearTheEnd = checkout.expiresAt.getTime() - this.clock.now().getTime() < NEAR_THE_END_MS;
      if (waitMs > (isNearTheEnd ? 0 : SHORTEST_WAIT_MS)) return putOff(waitMs);
    }
    try {
      const started = await this.providers.ask(provider, 'start a checkout', (each) =>
        each.start(checkout, buyer),
      );
      return await this.steps.take(order, (checkouts, locked) => checkouts.handOut(locked, id, started));
    } catch (error) {
      if (!(error instanceof ProviderBusy)) throw error;
      return putOff(Math.max(await takeTurn(), error.waitMs));
    }
  }
}
