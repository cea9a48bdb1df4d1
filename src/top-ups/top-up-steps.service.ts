import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { type Payout, PayoutsRepository } from '../payouts';
import { type Batch, Batching, byId, Database, Outage, type Tx, underLock } from '../platform';
import { ProviderTasksRepository } from '../providers';
import { Ledger, type LockedWallets } from '../wallets';
import type { TopUp } from './top-up.entity';
import { TopUpChanges } from './top-up-changes';
import { TopUpsRepository } from './top-ups.repository';

export const TOP_UPS_PER_BATCH = 500;

type Step<T> = (changes: TopUpChanges, topUp: TopUp) => T;
type Member = Pick<TopUp, 'userId' | 'id'> & { step: Step<unknown> };

/** Reads top-ups, and changes them in batches under their wallets' row locks. */
@Injectable()
export class TopUpStepsService {
  readonly read = this.database.batchedRead(async (sql, ids: string[]) => {
    const found = byId(await this.topUps.findAll(sql, ids));
    return ids.map((id) => found.get(id));
  });
  private readonly queue = this.batching.queue({
    name: 'top-up-step',
    size: TOP_UPS_PER_BATCH,
    subjectOf: ({ userId }: Member) => userId,
    open: (tx, members) => this.open(tx, members),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly ledger: Ledger,
    private readonly topUps: TopUpsRepository,
    private readonly payouts: PayoutsRepository,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

  async take<T>({ userId, id }: TopUp, step: Step<T>): Promise<T> {
    const outcome = await this.queue.add({ userId, id, step });
    if (outcome instanceof Outage) throw outcome;
    return outcome as T;
  }

  /** `write` writes the wallets too. */
  begin(
    tx: Tx,
    wallets: LockedWallets,
    refunds: Payout[] = [],
  ): { changes: TopUpChanges; write: () => void } {
    const changes = new TopUpChanges(tx, wallets, refunds);
    const write = () => {
      wallets.write();
      this.topUps.queueSave(tx, [...changes.changed]);
      this.tasks.queueSet(tx, changes.tasks);
      this.outbox.emit(tx, changes.events);
    };
    return { changes, write };
  }

  private open(tx: Tx, members: Member[]): Promise<Batch<Member, unknown>> {
    return underLock(
      this.ledger.lock(tx, members),
      [this.topUps.named(tx, members), this.payouts.refundsOf(tx, members)],
      (wallets, rows, refunds) => {
        const [topUps, { changes, write }] = [byId(rows), this.begin(tx, wallets, refunds)];
        const decide = ({ id, step }: Member) => {
          const topUp = topUps.get(id);
          return topUp ? step(changes, topUp) : new Outage("A top-up's user has just been erased");
        };
        return { decide, write };
      },
    );
  }
}
