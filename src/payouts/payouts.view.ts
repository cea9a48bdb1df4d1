import { fromJsonText, present } from '../platform';
import { numberOf } from '../providers';
import type { Payee, Payout, PayoutStatus } from './payout.entities';

export class PayeeView {
  userId!: string;
  provider!: string;
  account!: string;
  name!: string | null;
  updatedAt!: Date;
}

export class PayoutView {
  id!: string;
  userId!: string;
  provider!: string;
  /** Its number at the provider. */
  number!: string;
  amount!: number;
  status!: PayoutStatus;
  /** Set if it is an operator's refund of this top-up, which goes back the way that it came. */
  topUpId!: string | null;
  /**
   * Why it failed: `rejected`, or the provider's code. Operators also see why it is still pending: `blocked`,
   * `disputed`, `payouts_off`, `rejected` or the provider's code.
   */
  reason!: string | null;
  /** In `awaiting_user`, what to pass to WeChat's `requestMerchantTransfer`. Only its user gets it. */
  appParameters!: Record<string, string> | null;
  /** The provider's id for it, once it has completed. */
  reference!: string | null;
  /** When it completed or failed. */
  endedAt!: Date | null;
  createdAt!: Date;
}

export function payeeView({ userId, provider, account, name, updatedAt }: Payee): PayeeView {
  return { userId, provider, account: present(account), name, updatedAt };
}

export function payoutView(payout: Payout): PayoutView {
  const { id, userId, provider, amount, status, topUpId, reason, reference, endedAt, createdAt } = payout;
  return {
    id,
    userId,
    provider,
    number: numberOf(id, 1),
    amount,
    status,
    topUpId,
    reason,
    appParameters: null,
    reference,
    endedAt,
    createdAt,
  };
}

/** That the merchant's balance is too low is not for its users to read. */
export function ownPayoutView(payout: Payout): PayoutView {
  return {
    ...payoutView(payout),
    reason: payout.status === 'failed' ? payout.reason : null,
    appParameters: fromJsonText<Record<string, string>>(payout.confirmation),
  };
}
