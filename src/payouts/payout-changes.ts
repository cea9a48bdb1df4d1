import { Counter } from 'prom-client';
import type { EventType } from '../events';
import { Refusal, type Result, toJsonText, traced, type Tx } from '../platform';
import type { PayoutState, Task } from '../providers';
import type { LockedWallets, Transfer } from '../wallets';
import type { Payout } from './payout.entities';
import { payoutView, type PayoutView } from './payouts.view';

const MAX_REASON_LENGTH = 100;

const ended = new Counter({
  name: 'qiang_payouts_total',
  help: 'Payouts that completed or failed.',
  labelNames: ['provider', 'status'],
});

type Destination =
  Pick<Payout, 'account' | 'name'> | Pick<Payout, 'topUpId' | 'topUpReference' | 'topUpAmount'>;

export const payoutTask = ({ userId, id, provider }: Payout): Task => ({
  ownerId: userId,
  id,
  kind: 'payout',
  provider,
});

/** It failed by an operator's word and not by its provider's, with a request unanswered. */
export const isGivenUp = ({ status, reason, liveRequests }: Payout) =>
  status === 'failed' && reason === 'rejected' && liveRequests > 0;

/** The rules of a payout's life, for payouts whose wallets are locked. Its money moves with its status. */
export class PayoutChanges {
  readonly changed = new Set<Payout>();
  readonly tasks: Task[] = [];
  readonly events: Partial<Record<EventType, PayoutView[]>> = {};

  constructor(
    private readonly tx: Tx,
    private readonly wallets: LockedWallets,
  ) {}

  /** Takes the money from the wallet. */
  create(
    terms: Pick<Payout, 'id' | 'userId' | 'provider' | 'amount' | 'status'> & Destination,
  ): Result<Payout> {
    const payout: Payout = {
      ...{ account: null, name: null, topUpId: null, topUpReference: null, topUpAmount: null },
      ...{ reason: null, confirmation: null, reference: null, attempt: 1, liveRequests: 0 },
      ...{ sentAt: null, rejectedAt: null, endedAt: null, createdAt: this.tx.now },
      ...terms,
    };
    const entry = this.wallets.debit(transferOf(payout, 'payout', 'top_up_refund'));
    if (entry instanceof Refusal) return entry;
    if (payout.status === 'pending') this.tasks.push(traced(payoutTask(payout)));
    this.update(payout, {}, 'payout.created');
    return payout;
  }

  /** Has a worker take it up now. */
  release(payout: Payout): void {
    this.update(payout, { status: 'pending' });
    this.tasks.push(traced(payoutTask(payout)));
  }

  /** If a request for it may be on its way, no more are sent, and a worker sees how that one ends. */
  reject(payout: Payout): void {
    this.update(payout, { rejectedAt: payout.rejectedAt ?? this.tx.now, reason: 'rejected' });
    if (payout.liveRequests === 0) this.fail(payout, 'rejected');
    else this.release(payout);
  }

  hold(payout: Payout, reason: string): void {
    if (payout.reason !== reason) this.update(payout, { reason });
  }

  /** Returns whether a request may leave, once this is committed. */
  clearToSend(payout: Payout): boolean {
    if (payout.status !== 'pending' || payout.rejectedAt) return false;
    const isHeld = !payout.topUpId && this.wallets.isInDebt(payout.userId);
    if (isHeld) this.hold(payout, 'disputed');
    else this.update(payout, { liveRequests: payout.liveRequests + 1, sentAt: this.tx.now, reason: null });
    return !isHeld;
  }

  noteTurnedDown(payout: Payout): void {
    this.update(payout, { liveRequests: payout.liveRequests - 1 });
  }

  /** Answers may be stored in any order, so a payout only moves forward. */
  noteState(payout: Payout, state: PayoutState): void {
    if (isGivenUp(payout) && state.status === 'completed') this.takeAgain(payout);
    if (payout.status === 'failed' || state.status === 'processing') return;
    if (state.status === 'failed') return this.fail(payout, state.reason);
    if (payout.status === 'completed') return;
    if (state.status === 'completed')
      return this.end(payout, { status: 'completed', reason: null, reference: state.reference });
    if (state.status === 'awaiting_user') {
      if (payout.confirmation || !state.confirmation) return;
      const confirmation = toJsonText(state.confirmation);
      return this.update(
        payout,
        { status: state.status, reason: null, confirmation },
        'payout.awaiting_user',
      );
    }
    this.noteTurnedDown(payout);
    if (!payout.rejectedAt) this.hold(payout, state.reason.slice(0, MAX_REASON_LENGTH));
    if (payout.liveRequests > 0) return;
    if (state.status === 'refused') this.fail(payout, state.reason);
    else payout.attempt++;
  }

  /** A request that counted as lost has arrived after all. If the wallet is short, the payout stays failed for now. */
  private takeAgain(payout: Payout): void {
    const entry = this.wallets.debit(transferOf(payout, 'payout', 'top_up_refund'));
    if (!(entry instanceof Refusal)) payout.status = 'pending';
  }

  /** Returns the money to the wallet. */
  private fail(payout: Payout, reason: string): void {
    this.wallets.credit(transferOf(payout, 'payout_returned', 'top_up_returned'));
    this.end(payout, { status: 'failed', reason: reason.slice(0, MAX_REASON_LENGTH) });
  }

  private end(payout: Payout, fields: Partial<Payout> & { status: 'completed' | 'failed' }): void {
    this.update(payout, { ...fields, confirmation: null, endedAt: this.tx.now }, `payout.${fields.status}`);
    this.tx.afterCommit(() => ended.inc({ provider: payout.provider, status: fields.status }));
  }

  private update(payout: Payout, fields: Partial<Payout>, event?: EventType): void {
    this.changed.add(Object.assign(payout, fields));
    if (event) (this.events[event] ??= []).push(traced(payoutView(payout)));
  }
}

function transferOf(
  { id, userId, amount, topUpId }: Payout,
  kind: Transfer['kind'],
  ofTopUp: Transfer['kind'],
): Transfer {
  return topUpId ? { userId, amount, kind: ofTopUp, topUpId } : { userId, amount, kind, payoutId: id };
}
