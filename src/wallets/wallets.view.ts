import type { Purse } from './purse';
import type { EntryKind, LedgerEntry } from './wallet.entities';

export class WalletView {
  userId!: string;
  balance!: number;
  /** What a payout or the host's withdrawal can take now. */
  withdrawable!: number;
  /** Recent shares of campaigns, rains and topped-up packets. With payouts on, they can only pay for orders. */
  unripe!: number;
  /** It can pay for orders and packets, and otherwise leaves only the way it came. */
  toppedUp!: number;
  /** What disputes keep from being spent. It may be more than the balance. */
  held!: number;
  currency!: string;
}

export class EntryView {
  id!: string;
  /** Negative when money left the wallet. */
  amount!: number;
  balanceAfter!: number;
  kind!: EntryKind;
  packetId!: string | null;
  orderId!: string | null;
  rainId!: string | null;
  topUpId!: string | null;
  payoutId!: string | null;
  reference!: string | null;
  createdAt!: Date;
}

export function walletView({ wallet, funds: { withdrawable, unripe } }: Purse, currency: string): WalletView {
  const { userId, balance, toppedUp, held } = wallet;
  return { userId, balance, withdrawable, unripe, toppedUp: toppedUp ?? 0, held: held ?? 0, currency };
}

export function entryView(entry: LedgerEntry): EntryView {
  const { id, amount, balanceAfter, kind, packetId, orderId, rainId, topUpId, payoutId } = entry;
  return {
    id,
    amount,
    balanceAfter: balanceAfter ?? 0,
    kind,
    packetId,
    orderId,
    rainId,
    topUpId,
    payoutId,
    reference: entry.reference,
    createdAt: entry.createdAt,
  };
}
