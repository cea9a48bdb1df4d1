import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { Batching, Database, type Tx } from '../platform';
import { ProviderTasksRepository } from '../providers';
import { Ledger, type LockedWallets, walletSteps } from '../wallets';
import { PayoutChanges } from './payout-changes';
import { PayoutsRepository } from './payouts.repository';

/** Reads payouts, and changes them in batches under their wallets' row locks. */
@Injectable()
export class PayoutStepsService {
  readonly read = this.database.batchedFind((sql, ids) => this.payouts.findAll(sql, ids));
  readonly take = walletSteps(this.batching, this.ledger, {
    name: 'payout',
    rows: (tx, keys) => this.payouts.named(tx, keys),
    begin: this.begin.bind(this),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly ledger: Ledger,
    private readonly payouts: PayoutsRepository,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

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
}
