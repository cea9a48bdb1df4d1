import type { Reply, Step } from '../../crowd';

/** The refusals that a shopper may rightly meet. An order can expire before its buyer gets to it, and Redis's clock may be behind. */
const FAIR_REFUSALS: Record<Step, string[]> = {
  join: ['sold_out'],
  look: [],
  buy: ['not_started', 'sold_out', 'pass_required'],
  address: ['invalid_state'],
  pay: ['invalid_state'],
  cancel: ['invalid_state'],
};

/** All that one person was told. */
export class Testimony {
  readonly orderIds: string[] = [];
  readonly ranks: number[] = [];
  /** The last answer to each step. `unknown` may have taken effect. */
  readonly steps: Partial<Record<Step, 'done' | 'refused' | 'unknown'>> = {};
  wasToldSoldOut = false;
  /** The steps of which a try got no answer, a 202 or a 5xx. That try may take effect even after its repeat was refused. */
  readonly lostTries: Step[] = [];
  /** An answer that the contract does not allow here. */
  oddity?: string;

  get gaveUp(): boolean {
    return Object.values(this.steps).includes('unknown');
  }

  isInDoubt(step: Step): boolean {
    return (
      this.steps[step] === 'unknown' || (this.steps[step] === 'refused' && this.lostTries.includes(step))
    );
  }

  /** There is no reply if they gave up asking. */
  hear(step: Step, reply: Reply | undefined): void {
    // Of two taps, one may have won while the other was refused or lost.
    if (step !== 'buy' || (this.steps.buy ?? 'refused') === 'refused' || reply?.body)
      this.steps[step] = reply ? (reply.body ? 'done' : 'refused') : 'unknown';
    if (!reply) return;
    const { orderId, rank } = (reply.body ?? {}) as { orderId?: string; rank?: number };
    if (orderId && !this.orderIds.includes(orderId)) this.orderIds.push(orderId);
    if (rank && !this.ranks.includes(rank)) this.ranks.push(rank);
    this.wasToldSoldOut ||= reply.code === 'sold_out';
    if (!reply.body && !FAIR_REFUSALS[step].includes(reply.code ?? ''))
      this.oddity ??= `${step} was answered ${[reply.status, reply.code, reply.detail].filter(Boolean).join(' ')}`;
  }
}
