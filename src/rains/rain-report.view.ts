import { ApiProperty } from '@nestjs/swagger';
import type { EntryKind } from '../wallets';
import { PrizeView } from './rains.view';

export class WinsPointView {
  /** The start of the step. */
  at!: Date;
  wins!: number;
  amount!: number;
}

/** Winners who have something in common, and what they won. */
export class WinnersView {
  wins!: number;
  amount!: number;
  userIds!: string[];
}

export class NetworkView extends WinnersView {
  /** An IPv4 address or an IPv6 /64. It is `null` for an erased user. */
  network!: string | null;
}

export class WalletAgeView extends WinnersView {
  /** Of the wallet's first entry, at the user's first win. */
  age!: 'unused' | 'under_a_day' | 'under_a_month' | 'older';
}

export class NextStepView extends WinnersView {
  /** A way in which money left their wallets after the win. A winner is in each group that applies. */
  step!: EntryKind | 'kept';
  /** Who claimed the packets that they sent. */
  userId!: string | null;
}

/** Each list has the 20 groups that won most. */
export class FarmSignsView {
  /** The winners whom the lists cover: up to 10,000 who won most. */
  examined!: number;
  byNetwork!: NetworkView[];
  byWalletAge!: WalletAgeView[];
  byNextStep!: NextStepView[];
}

export class RainReportView extends FarmSignsView {
  /** The budget. */
  amount!: number;
  wonAmount!: number;
  refundedAmount!: number;
  /** The part of `wonAmount` that operators have returned to the sender. */
  takenBackAmount!: number;
  /** Shares and prizes. */
  wins!: number;
  winners!: number;
  /** By code, over all rounds. */
  prizes!: PrizeView[];
  /** This and `refusals` may be a little too low, and are never too high. */
  misses!: number;
  @ApiProperty({ type: 'object', additionalProperties: { type: 'integer' } })
  refusals!: Record<string, number>;
  stepSeconds!: number;
  /** From the first win to the last, in about 120 steps at most. */
  series!: WinsPointView[];
}
