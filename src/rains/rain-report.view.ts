import { ApiProperty } from '@nestjs/swagger';
import { PrizeView } from './rains.view';

export class WinsPointView {
  /** The start of the step. */
  at!: Date;
  wins!: number;
  amount!: number;
}

export class RainReportView {
  /** The budget. */
  amount!: number;
  wonAmount!: number;
  refundedAmount!: number;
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
