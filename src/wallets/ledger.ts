import { Inject, Injectable } from '@nestjs/common';
import { distinct, type Locking, type Settings, SETTINGS, type Tx, underLock } from '../platform';
import type { Transfer } from './entries';
import { LockedWallets, spendingOf } from './locked-wallets';
import type { Wallet } from './wallet.entities';
import { WalletsRepository } from './wallets.repository';

type Holder = Pick<Wallet, 'userId'>;

/** The only code that moves money. Every move is written on both sides, so the ledger sums to zero. */
@Injectable()
export class Ledger {
  constructor(
    private readonly wallets: WalletsRepository,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Pays into wallets, and waits for any that is busy. */
  async credit(tx: Tx, transfers: Transfer[]): Promise<void> {
    if (transfers.length === 0) return;
    const userIds = userIdsOf(transfers);
    this.wallets.queueMissing(tx, userIds);
    const wallets = this.locked(tx, await this.wallets.walletsOf(tx, userIds));
    await wallets.recall(transfers.map(spendingOf));
    for (const transfer of transfers) wallets.credit(transfer);
    wallets.write();
  }

  /** Locks the wallets of these users, for transfers that depend on what they hold. */
  lock(tx: Tx, holders: Holder[]): Locking<LockedWallets> {
    return underLock(this.wallets.lockWallets(tx, userIdsOf(holders)), [], (rows) => this.locked(tx, rows));
  }

  /**
   * Locks the wallets that a batch may pay into, unless someone else has. The transfers of those that are busy must be
   * left for later, so that one wallet holds up nobody else's.
   */
  async lockOrSkip(tx: Tx, holders: Holder[]): Promise<LockedWallets> {
    return this.locked(tx, ...(await this.wallets.lockOrFindBusy(tx, userIdsOf(holders))));
  }

  /** Locks the wallets, and makes those that are missing, since a wallet with no row cannot be locked. */
  async lockOrCreate(tx: Tx, holders: Holder[]): Promise<LockedWallets> {
    const userIds = userIdsOf(holders);
    const locked = await this.wallets.lockWallets(tx, userIds);
    const existing = new Set([...userIdsOf(locked), ...tx.skipped]);
    const missing = userIds.filter((userId) => !existing.has(userId));
    this.wallets.queueMissing(tx, missing);
    return this.locked(tx, [...locked, ...(await this.wallets.lockWallets(tx, missing))]);
  }

  private locked(tx: Tx, wallets: Wallet[], busy?: Set<string>): LockedWallets {
    return new LockedWallets(tx, this.wallets, this.settings, wallets, busy);
  }
}

function userIdsOf(holders: Holder[]): string[] {
  return distinct(holders.map(({ userId }) => userId));
}
