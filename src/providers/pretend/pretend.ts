import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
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

export interface PretendTrade {
  checkout: CheckoutTerms;
  buyer: BuyerContext;
  state: CheckoutState;
}

/** Takes money that does not exist, for trying Qiang with no account. It forgets its checkouts when Qiang stops. */
@Injectable()
export class PretendProvider implements Provider {
  readonly name = 'pretend';
  readonly channels = { page: { lifeMs: 86_400_000, needsNoCall: true } };
  readonly rate = 1_000;
  readonly acknowledgement = '';
  readonly trades = new LRUCache<string, PretendTrade>({ max: 50_000 });
  private readonly secret = randomBytes(32);

  start(checkout: CheckoutTerms, buyer: BuyerContext): Promise<Handout> {
    if (!this.trades.has(checkout.id)) this.trades.set(checkout.id, { checkout, buyer, state: 'open' });
    return Promise.resolve({ url: `${buyer.baseUrl}/pretend/${checkout.id}` });
  }

  /** The buyer pays. It gives the notification to send, unless the checkout cannot be paid. */
  pay(trade: PretendTrade): { payload: string; headers: Record<string, string> } | undefined {
    if (trade.state !== 'open') return undefined;
    const { id, amount } = trade.checkout;
    trade.state = { checkoutId: id, reference: `pretend-${id}`, amount, paidAt: new Date() };
    return {
      payload: id,
      headers: { 'content-type': 'text/plain', 'pretend-signature': this.sign(id).toString('hex') },
    };
  }

  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice> {
    const [given, expected] = [Buffer.from(String(headers['pretend-signature']), 'hex'), this.sign(body)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      return badNotification('The signature is wrong.');
    const state = this.trades.get(body.toString())?.state;
    return typeof state === 'object' ? { charge: state } : undefined;
  }

  query({ id }: StartedCheckout): Promise<CheckoutState> {
    return Promise.resolve(this.trades.get(id)?.state ?? 'closed');
  }

  close(checkout: StartedCheckout): Promise<CheckoutState> {
    const trade = this.trades.get(checkout.id);
    if (trade?.state === 'open') trade.state = 'closed';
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
