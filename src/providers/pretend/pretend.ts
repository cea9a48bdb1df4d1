import { Injectable } from '@nestjs/common';
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { diagnosis, type Diagnosis, type Result } from '../../platform';
import {
  badNotification,
  type BuyerContext,
  type CheckoutState,
  type CheckoutTerms,
  type Handout,
  type Notice,
  type Provider,
  type RefundsAtProvider,
  type RefundState,
  type RefundTerms,
  type StartedCheckout,
} from '../provider';
import { PRETEND_PAYOUTS } from './pretend-payouts';
import { type PretendTrade, PretendTrades } from './pretend-trades';

/** Takes money that does not exist, for trying Qiang with no account. */
@Injectable()
export class PretendProvider implements Provider {
  readonly name = 'pretend';
  readonly channels = { page: { lifeMs: 86_400_000, needsNoCall: true } };
  readonly rate = 1_000;
  readonly acknowledgement = '';
  readonly payouts = PRETEND_PAYOUTS;
  private readonly secret = randomBytes(32);

  constructor(readonly trades: PretendTrades) {}

  start({ id, title, amount }: CheckoutTerms, { baseUrl, returnUrl }: BuyerContext): Promise<Handout> {
    if (!this.trades.find(id)) this.trades.save({ id, title, amount, returnUrl, state: 'open' });
    return Promise.resolve({ url: `${baseUrl}/pretend/${id}` });
  }

  /** The buyer pays. It gives the notification to send, unless the checkout cannot be paid. */
  pay(trade: PretendTrade): { payload: string; headers: Record<string, string> } | undefined {
    if (trade.state !== 'open') return undefined;
    const { id, amount } = trade;
    const charge = { checkoutId: id, reference: `pretend-${id}`, amount, paidAt: new Date() };
    this.trades.save({ ...trade, state: charge });
    return {
      payload: id,
      headers: { 'content-type': 'text/plain', 'pretend-signature': this.sign(id).toString('hex') },
    };
  }

  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice> {
    const [given, expected] = [Buffer.from(String(headers['pretend-signature']), 'hex'), this.sign(body)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      return badNotification('The signature is wrong.');
    const state = this.trades.find(body.toString())?.state;
    return typeof state === 'object' ? { charge: state } : undefined;
  }

  query({ id }: StartedCheckout): Promise<CheckoutState> {
    return Promise.resolve(this.trades.find(id)?.state ?? 'closed');
  }

  close(checkout: StartedCheckout): Promise<CheckoutState> {
    const trade = this.trades.find(checkout.id);
    if (trade?.state === 'open') this.trades.save({ ...trade, state: 'closed' });
    return this.query(checkout);
  }

  /** No money moves, so it keeps no list of refunds. */
  findRefund(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  refund({ number }: RefundTerms): Promise<RefundState> {
    return Promise.resolve({ status: 'completed', reference: `pretend-${number}` });
  }

  refundsOf(): Promise<RefundsAtProvider> {
    return Promise.resolve({ outside: [], refundedAtLeast: 0 });
  }

  check(): Promise<Diagnosis[]> {
    return Promise.resolve([diagnosis('ok', 'It takes no real money, and needs no account.')]);
  }

  private sign(body: Buffer | string): Buffer {
    return createHmac('sha256', this.secret).update(body).digest();
  }
}
