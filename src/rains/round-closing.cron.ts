import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { JournalFlusher } from '../gate';
import { type Batch, Batching, Database, groupBy, newId, present, Tx } from '../platform';
import { RefundIssuer } from '../refunds';
import { RainGate } from './rain-gate';
import type { WholeRound } from './rain.entities';
import { RainsRepository, type RoundRef } from './rains.repository';

const BATCH_SIZE = 100;

/** Gives what a round did not give out back to the sender. Any number of workers may run it at once. */
@Injectable()
export class RoundClosingCron {
  private readonly closings = this.batching.queue({
    name: 'close-round',
    size: BATCH_SIZE,
    subjectOf: ({ rainId }: RoundRef) => rainId,
    homeOf: ({ rainId }) => rainId,
    open: (tx, due) => this.open(tx, due),
  });
  private readonly heldUp = this.batching.heldUpWork();

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly rains: RainsRepository,
    private readonly flusher: JournalFlusher,
    private readonly issuer: RefundIssuer,
    private readonly gate: RainGate,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    const due = await this.database.session((sql) =>
      this.rains.dueRounds(sql, this.heldUp.subjectIds, BATCH_SIZE),
    );
    await this.heldUp.waitFor(this.close(due));
  }

  /** By rain. The rounds must have ended. */
  close(due: RoundRef[]): Map<string, Promise<unknown>> {
    const ofRains = groupBy(due, ({ rainId }) => rainId);
    const honoured = this.flusher.honourInFlight([...ofRains.keys()]);
    return new Map([...ofRains].map(([id, own]) => [id, honoured(id).then(() => this.closings.addAll(own))]));
  }

  private async open(tx: Tx, due: RoundRef[]): Promise<Batch<RoundRef, void>> {
    const rainIds = due.map(({ rainId }) => rainId);
    const rains = await this.rains.lockWhole(tx, rainIds);
    const senders = [...rains.values()].map(({ id, senderId }) => ({ id, userId: senderId }));
    await this.issuer.skipBusyWallets(tx, senders);
    const refunds = this.issuer.begin(tx);
    const closed: WholeRound[] = [];
    return {
      decide({ rainId, round: number }) {
        const { senderId: userId, rounds } = present(rains.get(rainId));
        const round = present(rounds[number - 1]);
        if (round.closedAt) return;
        const amount = round.amount - round.wonAmount;
        round.closedAt = tx.now;
        round.refundedAmount = amount;
        if (amount > 0) {
          round.refundId = newId(tx.now);
          refunds.add({ id: round.refundId, userId, amount, cause: 'round_ended', rainId });
        }
        closed.push(round);
      },
      write: () => {
        this.rains.queueRounds(tx, closed);
        for (const rain of rains.values()) tx.afterCommit(() => this.gate.forgetMisses(rain, tx.now));
        return refunds.write();
      },
    };
  }
}
