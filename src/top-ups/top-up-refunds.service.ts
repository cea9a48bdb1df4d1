import { Injectable } from '@nestjs/common';
import { PayoutsRepository, PayoutStepsService, payoutView, type PayoutView } from '../payouts';
import {
  type Answer,
  Idempotency,
  type IdempotencyKey,
  present,
  Refusal,
  refuse,
  refuseField,
  type Result,
  sum,
  type Tx,
} from '../platform';
import { Ledger } from '../wallets';
import type { TopUp } from './top-up.entity';
import { TopUpsRepository } from './top-ups.repository';
import { topUpView } from './top-ups.view';

/** Sends what is unspent of a top-up back the way that it came. From here on it is a payout like any other. */
@Injectable()
export class TopUpRefundsService {
  constructor(
    private readonly idempotency: Idempotency,
    private readonly ledger: Ledger,
    private readonly topUps: TopUpsRepository,
    private readonly payouts: PayoutsRepository,
    private readonly payoutSteps: PayoutStepsService,
  ) {}

  refund(key: IdempotencyKey, topUpId: string, amount?: number): Promise<Result<Answer<PayoutView>>> {
    return this.idempotency.once(key, {
      create: (tx, id) => this.create(tx, id, topUpId, amount),
      find: async (sql, id) => payoutView(present(await this.payouts.find(sql, id))),
    });
  }

  private async create(tx: Tx, id: string, topUpId: string, asked?: number): Promise<Result<PayoutView>> {
    const found = await this.topUps.find(tx, topUpId);
    if (!found) return refuse('not_found');
    const wallets = await this.ledger.lock(tx, [found]);
    const [topUp] = await this.topUps.named(tx, [found]);
    if (topUp?.status !== 'paid') return refuse('invalid_state', 'The top-up is not paid.');
    if (topUp.disputeStatus && topUp.disputeStatus !== 'won') return refuse('payment_disputed');

    const { userId, provider, reference: topUpReference, amount: topUpAmount } = topUp;
    const later = await this.topUps.paidAfter(tx, topUp);
    const refunds = await this.payouts.refundsOf(tx, [topUp, ...later]);
    const leftOf = (each: TopUp) => Math.max(each.amount - topUpView(each, refunds).refundedAmount, 0);
    const left = leftOf(topUp);
    if ((asked ?? 1) > left)
      return refuseField(
        'refund_exceeds_payment',
        'amount',
        'more_than_left',
        `${left} is left of the top-up.`,
        { maximum: left },
      );
    // The oldest is spent first, so that one card's money never goes back to another. A lost one has gone back already.
    const ofLater = sum(later, (each) => (each.disputeStatus === 'lost' ? 0 : leftOf(each)));
    const unspent = Math.max(wallets.fundsOf(userId).refundable - ofLater, 0);
    if ((asked ?? 1) > unspent)
      return refuseField(
        'insufficient_funds',
        'amount',
        'more_than_unspent',
        `${unspent} of the top-up is unspent.`,
        { maximum: unspent },
      );

    const { changes, write } = this.payoutSteps.begin(tx, wallets);
    const terms = { id, userId, provider, amount: asked ?? Math.min(left, unspent) };
    const payout = changes.create({ ...terms, status: 'pending', topUpId, topUpReference, topUpAmount });
    if (payout instanceof Refusal) return payout;
    write();
    return payoutView(payout);
  }
}
