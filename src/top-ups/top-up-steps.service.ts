import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { type Payout, PayoutsRepository } from '../payouts';
import { Batching, Database, type Tx } from '../platform';
import { ProviderTasksRepository } from '../providers';
import { Ledger, type LockedWallets, walletSteps } from '../wallets';
import { TopUpChanges } from './top-up-changes';
import { TopUpsRepository } from './top-ups.repository';

/** Reads top-ups, and changes them in batches under their wallets' row locks. */
@Injectable()
export class TopUpStepsService {
  readonly read = this.database.batchedFind((sql, ids) => this.topUps.findAll(sql, ids));
  readonly take = walletSteps(this.batching, this.ledger, {
    name: 'top-up',
    rows: (tx, keys) => this.topUps.named(tx, keys),
    related: (tx, keys) => this.payouts.refundsOf(tx, keys),
    begin: this.begin.bind(this),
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
}
