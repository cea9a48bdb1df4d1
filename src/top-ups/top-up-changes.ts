import { Counter } from 'prom-client';
import type { EventType } from '../events';
import type { Payout } from '../payouts';
import { toJsonText, traced, type Tx } from '../platform';
import type { Charge, Dispute, Handout, OutsideRefund, Task } from '../providers';
import type { LockedWallets } from '../wallets';
import { outsideRefundsOf, refundedOutside, type TopUp, topUpTask } from './top-up.entity';
import { topUpView, type TopUpView } from './top-ups.view';

export const FIRST_POLL_MS = 5_000;
/** A top-up that holds money is looked at this often, in case news of its dispute is lost or the wallet has gained. */
export const HOLD_POLL_MS = 86_400_000;

const ended = new Counter({
  name: 'qiang_top_ups_total',
  help: 'Top-ups that were paid or that expired.',
  labelNames: ['provider', 'status'],
});

type Terms = 'id' | 'userId' | 'provider' | 'channel' | 'amount' | 'openId' | 'expiresAt';

/** The rules of a top-up's life, for top-ups whose wallets are locked. Its money moves with its status. */
export class TopUpChanges {
  readonly changed = new Set<TopUp>();
  readonly tasks: Task[] = [];
  readonly events: Partial<Record<EventType, TopUpView[]>> = {};

  constructor(
    private readonly tx: Tx,
    private readonly wallets: LockedWallets,
    private readonly refunds: Payout[],
  ) {}

  create(terms: Pick<TopUp, Terms>): TopUp {
    const topUp: TopUp = {
      ...terms,
      ...{ status: 'open', handout: null, reference: null, paidAt: null, createdAt: this.tx.now },
      ...{ disputeStatus: null, disputedAmount: 0, disputedAt: null, disputeSeenAt: null },
      ...{ outsideRefunds: null, refundedOutsideAt: null, heldAmount: 0, chargedBackAmount: 0 },
    };
    this.changed.add(topUp);
    this.tasks.push(traced({ ...topUpTask(topUp), delayMs: FIRST_POLL_MS }));
    return topUp;
  }

  /** Returns whether it was stored. If two requests started the same top-up, the first link is kept. */
  handOut(topUp: TopUp, handout: Handout): boolean {
    if (topUp.status !== 'open' || topUp.handout) return false;
    this.update(topUp, { handout: toJsonText(handout) });
    return true;
  }

  /** Money that the provider took is credited, also after the top-up has expired. */
  pay(topUp: TopUp, { reference, amount, paidAt }: Charge): void {
    if (topUp.status === 'paid') return;
    this.wallets.credit({ userId: topUp.userId, amount, kind: 'top_up', topUpId: topUp.id });
    this.end(topUp, { status: 'paid', reference, amount, paidAt });
  }

  expire(topUp: TopUp): void {
    if (topUp.status === 'open') this.end(topUp, { status: 'expired' });
  }

  noteDispute(topUp: TopUp, { status, amount, openedAt }: Dispute, askedAt: Date): void {
    if (topUp.disputeSeenAt && topUp.disputeSeenAt > askedAt) return;
    const isNews = topUp.disputeStatus !== status || topUp.disputedAmount !== amount;
    this.update(topUp, {
      disputeStatus: status,
      disputedAmount: amount,
      disputedAt: openedAt,
      disputeSeenAt: askedAt,
    });
    this.settle(topUp);
    if (isNews) this.update(topUp, {}, 'top_up.disputed');
  }

  noteOutsideRefunds(topUp: TopUp, refunds: OutsideRefund[]): void {
    const known = outsideRefundsOf(topUp);
    for (const { number, amount, status } of refunds) {
      const { amount: before, atMs = this.tx.now.getTime() } = known.get(number) ?? {};
      if (before !== 0) known.set(number, { amount: status === 'failed' ? 0 : amount, atMs });
    }
    const stored = [...known].map(([number, { amount, atMs }]) => [number, amount, atMs] as const);
    const refundedOutsideAt = new Date(Math.max(0, ...stored.map(([, , atMs]) => atMs)));
    this.update(topUp, { outsideRefunds: JSON.stringify(stored), refundedOutsideAt });
    this.settle(topUp);
  }

  /** Takes from the wallet what the user got back from the provider, and holds what it lacks or what is in dispute. */
  settle(topUp: TopUp): void {
    const { id: topUpId, userId, disputeStatus, disputedAmount } = topUp;
    const gotBack = refundedOutside(topUp) + (disputeStatus === 'lost' ? disputedAmount : 0);
    const due = gotBack - topUp.chargedBackAmount;
    const taken = Math.min(due, this.wallets.balanceOf(userId));
    const heldAmount = due - taken + (disputeStatus === 'open' ? disputedAmount : 0);
    this.wallets.hold(userId, heldAmount - topUp.heldAmount);
    if (taken > 0) this.wallets.debit({ userId, amount: taken, kind: 'chargeback', topUpId });
    if (taken < 0) this.wallets.credit({ userId, amount: -taken, kind: 'top_up_returned', topUpId });
    if (heldAmount > 0) this.tasks.push(traced({ ...topUpTask(topUp), delayMs: HOLD_POLL_MS }));
    const fields = { heldAmount, chargedBackAmount: topUp.chargedBackAmount + taken };
    this.update(topUp, fields, taken === 0 ? undefined : 'top_up.charged_back');
  }

  private end(topUp: TopUp, fields: Partial<TopUp> & { status: 'paid' | 'expired' }): void {
    this.update(topUp, fields, `top_up.${fields.status}`);
    this.tx.afterCommit(() => ended.inc({ provider: topUp.provider, status: fields.status }));
  }

  private update(topUp: TopUp, fields: Partial<TopUp>, event?: EventType): void {
    this.changed.add(Object.assign(topUp, fields));
    if (event) (this.events[event] ??= []).push(traced(topUpView(topUp, this.refunds)));
  }
}
