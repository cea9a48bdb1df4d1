import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { type Batch, Batching, byId, Database, Outage, type Tx, underLock } from '../platform';
import { ProviderTasksRepository } from '../providers';
import { Ledger, type LockedWallets } from '../wallets';
import type { Payout } from './payout.entities';
import { PayoutChanges } from './payout-changes';
import { PayoutsRepository } from './payouts.repository';

export const PAYOUTS_PER_BATCH = 500;

type Step<T> = (changes: PayoutChanges, payout: Payout) => T;
type Member = Pick<Payout, 'userId' | 'id'> & { step: Step<unknown> };

/** Reads payouts, and changes them in batches under their wallets' row locks. */
@Injectable()
export class PayoutStepsService {
  readonly read = this.database.batchedRead(async (sql, ids: string[]) => {
    const found = byId(await this.payouts.findAll(sql, ids));
    return ids.map((id) => found.get(id));
  });
  private readonly queue = this.batching.queue({
    name: 'payout-step',
    size: PAYOUTS_PER_BATCH,
    subjectOf: ({ userId }: Member) => userId,
    open: (tx, members) => this.open(tx, members),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly ledger: Ledger,
    private readonly payouts: PayoutsRepository,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

  async take<T>({ userId, id }: Payout, step: Step<T>): Promise<T> {
    const outcome = await this.queue.add({ userId, id, step });
    if (outcome instanceof Outage) throw outcome;
    return outcome as T;
  }

  /** `write` writes the wallets too. */
  begin(tx: Tx, wallets: LockedWallets): { changes: PayoutChanges; write: () => void } {
    const changes = new PayoutChanges(tx, wallets);
    const write = () => {
      wallets.write();
      this.payouts.queueSave(tx, [...changes.changed]);
      this.tasks.queueSet(tx, changes.tasks);
      this.outbox.emit(tx, changes.events);
    };
    return { changes, write };
  }

  private open(tx: Tx, members: Member[]): Promise<Batch<Member, unknown>> {
    return underLock(this.ledger.lock(tx, members), [this.payouts.named(tx, members)], (wallets, rows) => {
      const [payouts, { changes, write }] = [byId(rows), this.begin(tx, wallets)];
      const decide = ({ id, step }: Member) => {
        const payout = payouts.get(id);
        return payout ? step(changes, payout) : new Outage("A payout's user has just been erased");
      };
      return { decide, write };
    });
  }
}
