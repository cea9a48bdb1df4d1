import { fromJsonText, sum } from '../platform';
import { type Handout, numberOf } from '../providers';
import { refundedOutside, type TopUp, type TopUpStatus } from './top-up.entity';

export class TopUpView {
  id!: string;
  userId!: string;
  provider!: string;
  channel!: string;
  /** Its order number at the provider. */
  number!: string;
  amount!: number;
  status!: TopUpStatus;
  /** The page to send the user to. Like the next two, only its user gets it, and only while it is open. */
  url!: string | null;
  /** The text to show as a QR code. */
  qrCode!: string | null;
  /** What to pass to WeChat's or Alipay's SDK in an app, a mini program or WeChat's browser. */
  appParameters!: Record<string, string> | null;
  /** The provider's id for the payment. */
  reference!: string | null;
  /** What has gone back or is on its way, by an operator's refund or by one that was made at the provider. */
  refundedAmount!: number;
  disputeStatus!: 'open' | 'won' | 'lost' | null;
  /** What it holds of the wallet: an open dispute, and whatever is to be charged back that the wallet did not have. */
  heldAmount!: number;
  /** What was taken from the wallet for a lost dispute, or for refunds that were made at the provider. */
  chargedBackAmount!: number;
  expiresAt!: Date;
  paidAt!: Date | null;
  createdAt!: Date;
}

export class WalletOptionsView {
  canTopUp!: boolean;
  /** Where the caller's payouts go. It is null if payouts are off, or the host has named no payee. */
  payoutProvider!: string | null;
}

/** `refunds` may have those of other top-ups too. */
export function topUpView(
  topUp: TopUp,
  refunds: { topUpId: string | null; amount: number }[],
  isOwn = false,
): TopUpView {
  const { id, userId, provider, channel, amount, status, reference, disputeStatus } = topUp;
  const { heldAmount, chargedBackAmount, expiresAt, paidAt, createdAt } = topUp;
  const handout = isOwn && status === 'open' ? fromJsonText<Handout>(topUp.handout) : null;
  const { url = null, qrCode = null, appParameters = null } = handout ?? {};
  const refundedAmount =
    sum(refunds, (each) => (each.topUpId === id ? each.amount : 0)) + refundedOutside(topUp);
  return {
    ...{ id, userId, provider, channel, number: numberOf(id, 1), amount, status, url, qrCode, appParameters },
    ...{
      reference,
      refundedAmount,
      disputeStatus,
      heldAmount,
      chargedBackAmount,
      expiresAt,
      paidAt,
      createdAt,
    },
  };
}
