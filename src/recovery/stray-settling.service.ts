import { Injectable, type OnModuleInit } from '@nestjs/common';
import { OrderStepsService } from '../orders';
import { ignoreOutage, Outage, present, Refusal, refuse, type Result, type Tx } from '../platform';
import {
  idInNumber,
  MAX_NUMBERS,
  numberOf,
  Providers,
  ProviderTasks,
  ProviderTasksRepository,
  type TaskOutcome,
} from '../providers';
import { chargeOf, notePaidBack, type Stray, strayTask } from './stray.entity';
import { StraysService } from './strays.service';

const MAX_REASON_LENGTH = 100;

type Decision = (stray: Stray, tx: Tx, hasRefund: boolean) => Promise<Refusal | void> | Refusal | void;

/**
 * Refunds strays, and finishes what was decided for them. A refund is always of all that is left, and no provider pays
 * back more than it took. So no repeat, and no refund that a restore has made Qiang forget, can pay twice.
 */
@Injectable()
export class StraySettlingService implements OnModuleInit {
  constructor(
    private readonly strays: StraysService,
    private readonly orders: OrderStepsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
    private readonly taskRows: ProviderTasksRepository,
  ) {}

  onModuleInit(): void {
    this.tasks.handle('stray', ({ id }) => this.pursue(id));
  }

  async refund(found: Stray): Promise<Result<Stray>> {
    if (found.kind === 'payout') return refuse('invalid_state', 'A payout cannot be refunded. Reinstate it.');
    // Once a refund was tried it cannot be reinstated, even if another payment has brought its order back.
    if (found.attempt === 0 && !((await this.orders.find(idInNumber(found.number))) instanceof Refusal))
      return refuse('invalid_state', 'Its order exists. Reinstate it, and then refund the order.');
    return this.settle(found, (stray, tx) => {
      if (stray.attempt === MAX_NUMBERS)
        return refuse('invalid_state', 'It has failed too often. Pay it another way.');
      Object.assign(stray, { status: 'refunding', attempt: stray.attempt + 1, reason: null });
      return this.taskRows.queueSet(tx, [strayTask(stray)]);
    });
  }

  /**
   * Makes a decision about a payment, unless its provider has paid all of it back, and tries at once what a worker
   * would do. The task stays, in case that fails.
   */
  async settle(found: Stray, decide: Decision): Promise<Result<Stray>> {
    const { refundedAtLeast, isUnconfirmed } = await this.providers.ask(
      found.provider,
      'list refunds',
      (each) => each.refundsOf(chargeOf(found)),
    );
    const decided = await this.strays.decide(found.id, (stray, tx) =>
      notePaidBack(stray, isUnconfirmed ? 0 : refundedAtLeast)
        ? undefined
        : decide(stray, tx, refundedAtLeast + stray.refundedAmount > 0),
    );
    if (decided instanceof Refusal) return decided;
    await this.pursue(decided.id).catch(ignoreOutage);
    return present(await this.strays.read(decided.id));
  }

  private async pursue(id: string): Promise<TaskOutcome> {
    const stray = await this.strays.read(id);
    if (stray?.status === 'reinstating') {
      const refusal = await this.strays.report(stray);
      if (refusal) throw new Outage(`A payment could not be stored: ${refusal.code}`);
      await this.strays.change(id, (locked) => void (locked.status = 'reinstated'));
    }
    // The provider may tell of a refund that has failed after all.
    const hasOwnRefund =
      (stray?.status === 'refunding' || stray?.status === 'refunded') && stray.refundedAmount < stray.amount;
    return hasOwnRefund ? this.pursueRefund(stray) : 'done';
  }

  private async pursueRefund(stray: Stray): Promise<TaskOutcome> {
    const { id, provider, attempt } = stray;
    const terms = {
      number: numberOf(id, attempt),
      amount: stray.amount - stray.refundedAmount,
      payment: chargeOf(stray),
    };
    let state = await this.providers.ask(provider, 'find a refund', (each) => each.findRefund(terms));
    if (!state && stray.status === 'refunded') return 'done';
    if (!state) await this.providers.paceRefund(provider);
    state ??= await this.providers.ask(provider, 'refund', (each) => each.refund(terms));
    if (state.status === 'processing') return 'again';
    const reason = 'reason' in state ? state.reason.slice(0, MAX_REASON_LENGTH) : null;
    await this.strays.change(id, (locked) => {
      if (locked.attempt === attempt && locked.status === stray.status)
        Object.assign(locked, { status: reason === null ? 'refunded' : 'open', reason });
    });
    return 'done';
  }
}
