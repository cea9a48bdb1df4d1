import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Counter } from 'prom-client';
import { BLOCK_DELAY_MS, BlocklistService } from '../access';
import { Journal, outwaitJournals } from '../gate';
import { chunks, Clock, Database, Refusal, refuseAliases, type Result, sum, type Tx } from '../platform';
import { Ledger, spendingOf } from '../wallets';
import { senderOf, type Source } from './senders.repository';
import type { TakeBackView } from './take-backs.view';

const BATCH_SIZE = 500;

const takenBack = new Counter({
  name: 'qiang_taken_back_amount_total',
  help: 'Unripe winnings that operators returned to their senders, in minor units.',
});

/** It takes only what is there, so it is safe to repeat, and a repeat finishes one that was cut short. */
@Injectable()
export class TakeBacksService {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly journal: Journal,
    private readonly blocklist: BlocklistService,
    private readonly ledger: Ledger,
  ) {}

  async takeBack(source: Source, listed: string[]): Promise<Result<TakeBackView>> {
    const senderId =
      refuseAliases('userIds', listed) ?? (await this.database.session((sql) => senderOf(sql, source)));
    if (senderId instanceof Refusal) return senderId;
    // A sender who has won in their own rain may be in a report's group.
    const userIds = listed.filter((userId) => userId !== senderId);
    const blocked = await this.blocklist.set(userIds, 'blocked');
    if (blocked instanceof Refusal) return blocked;
    // They can win until every process has heard. If a win may still be pending, the operator is told to ask again.
    await sleep(BLOCK_DELAY_MS);
    const [settling] = await Promise.allSettled([outwaitJournals(this.journal, this.clock.now())]);

    const amounts: number[] = [];
    for (const some of chunks(userIds, BATCH_SIZE)) {
      const taken = await this.database.transaction((tx) => this.move(tx, source, some, senderId));
      if (taken instanceof Refusal) return taken;
      takenBack.inc(sum(taken, Number));
      amounts.push(...taken);
    }
    if (settling.status === 'rejected') throw settling.reason;
    return { blocked, wallets: amounts.length, amount: sum(amounts, Number) };
  }

  private async move(tx: Tx, source: Source, userIds: string[], senderId: string): Promise<Result<number[]>> {
    const holders = [...userIds, senderId].map((userId) => ({ userId }));
    const wallets = await this.ledger.lock(tx, holders);
    // An erasure holds the wallet's lock, so only now is it sure that there has been none.
    const sender = await senderOf(tx, source);
    if (sender instanceof Refusal) return sender;
    const amounts = userIds.map((userId) => wallets.takeBack(userId, source)).filter(Boolean);
    const transfer = {
      ...source,
      userId: senderId,
      amount: sum(amounts, Number),
      kind: 'given_back',
    } as const;
    await wallets.recall([spendingOf(transfer)]);
    if (transfer.amount > 0) wallets.credit(transfer);
    wallets.write();
    return amounts;
  }
}
