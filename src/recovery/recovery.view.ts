import { idInNumber } from '../providers';
import type { Stray, StrayStatus } from './stray.entity';

export class RecoveryView {
  /** Set while sales and payouts are on hold, because MySQL has gone back in time. */
  heldSince!: Date | null;
  /** During a hold: commits after this time may be lost. */
  lostAfter!: Date | null;
  /** The strays that wait for an operator. */
  openStrays!: number;
}

export class StrayView {
  id!: string;
  kind!: 'payment' | 'payout';
  provider!: string;
  /** The id of the order, the top-up or the payout that it was for. */
  lostId!: string;
  /** The provider's id for it. */
  reference!: string;
  amount!: number;
  status!: StrayStatus;
  /** Why its last refund failed. */
  reason!: string | null;
  createdAt!: Date;
}

export function strayView(stray: Stray): StrayView {
  const { id, kind, provider, number, reference, amount, status, reason, createdAt } = stray;
  return { id, kind, provider, lostId: idInNumber(number), reference, amount, status, reason, createdAt };
}
