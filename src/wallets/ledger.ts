import { Injectable } from '@nestjs/common';
import {
  distinct,
  groupBy,
  indexBy,
  type Locking,
  newId,
  present,
  refuse,
  type Result,
  sum,
  type Tx,
  underLock,
} from '../platform';
import type { EntryKind, LedgerEntry, Wallet } from './wallet.entities';
import { WalletsRepository } from './wallets.repository';

/** Money between a user's wallet and the account of the packet, rain or order, or the host's if none is named. */
export interface Transfer {
  userId: string;
  amount: number;
  kind: EntryKind;
  packetId?: string;
  orderId?: string;
  rainId?: string;
  reference?: string | null;
  entryId?: string;
}

type Holder = Pick<Wallet, 'userId'>;

/** The only code that moves money. Every move is written on both sides, so the ledger sums to zero. */
@Injectable()
export class Ledger {
  constructor(private readonly wallets: WalletsRepository) {}

  /** Pays into wallets whatever they hold, with three statements for any number of transfers. */
  async credit(tx: Tx, transfers: Transfer[]): Promise<void> {
    if (transfers.length === 0) return;
    const gains = [...groupBy(transfers, ({ userId }) => userId)].map(([userId, own]) => ({
      userId,
      balance: sum(own, ({ amount }) => amount),
      entryCount: own.length,
    }));
    this.wallets.queueGains(tx, gains);
    // The wallets are locked and already changed, so each entry's balance is found by counting back.
    const wallets = indexBy(await this.wallets.walletsOf(tx, userIdsOf(gains)), ({ userId }) => userId);
    const entries = transfers.map((transfer) => walletSide(transfer, tx.now));
    for (const entry of entries.toReversed()) {
      const wallet = present(wallets.get(entry.holder));
      entry.number = wallet.entryCount--;
      entry.balanceAfter = wallet.balance;
      wallet.balance -= entry.amount;
    }
    this.wallets.queueInsert(tx, withSystemSides(entries, tx.now));
  }

  /** Locks the wallets of these users, for transfers that depend on what they hold. */
  lock(tx: Tx, holders: Holder[]): Locking<LockedWallets> {
    const locking = this.wallets.lockWallets(tx, userIdsOf(holders));
    return underLock(locking, [], (locked) => new LockedWallets(tx, this.wallets, locked));
  }

  /**
   * Locks the wallets that a batch may pay into, unless someone else has. The transfers of those that are busy must be
   * left for later, so that one wallet holds up nobody else's.
   */
  async lockOrSkip(tx: Tx, holders: Holder[]): Promise<LockedWallets> {
    return new LockedWallets(
      tx,
      this.wallets,
      ...(await this.wallets.lockOrFindBusy(tx, userIdsOf(holders))),
    );
  }

  /** Locks the wallets, and makes those that are missing, since a wallet with no row cannot be locked. */
  async lockOrCreate(tx: Tx, holders: Holder[]): Promise<LockedWallets> {
    const userIds = userIdsOf(holders);
    const locked = await this.wallets.lockWallets(tx, userIds);
    const existing = new Set([...userIdsOf(locked), ...tx.skipped]);
    const missing = userIds.filter((userId) => !existing.has(userId));
    const empty = missing.map((userId) => ({ userId, balance: 0, entryCount: 0 }));
    this.wallets.queueGains(tx, empty);
    return new LockedWallets(tx, this.wallets, [...locked, ...(await this.wallets.lockWallets(tx, missing))]);
  }
}

/** Wallets under their row locks. Transfers are made in memory, and then written together. */
export class LockedWallets {
  private readonly wallets: Map<string, Wallet>;
  private readonly entries: LedgerEntry[] = [];
  private readonly changed = new Set<Wallet>();
  private readonly made = new Set<Wallet>();

  constructor(
    private readonly tx: Tx,
    private readonly repository: WalletsRepository,
    wallets: Wallet[],
    private readonly busy = new Set<string>(),
  ) {
    this.wallets = indexBy(wallets, ({ userId }) => userId);
  }

  isBusy(userId: string): boolean {
    return this.busy.has(userId);
  }

  balanceOf(userId: string): number {
    return this.wallets.get(userId)?.balance ?? 0;
  }

  debit(transfer: Transfer): Result<LedgerEntry> {
    if (this.balanceOf(transfer.userId) < transfer.amount) return refuse('insufficient_funds');
    return this.credit({ ...transfer, amount: -transfer.amount });
  }

  credit(transfer: Transfer): LedgerEntry {
    const wallet = this.wallets.get(transfer.userId) ?? this.make(transfer.userId);
    const entry = walletSide(transfer, this.tx.now);
    entry.number = ++wallet.entryCount;
    entry.balanceAfter = wallet.balance += transfer.amount;
    if (!this.made.has(wallet)) this.changed.add(wallet);
    this.entries.push(entry);
    return entry;
  }

  write(): void {
    this.repository.queueBalances(this.tx, [...this.changed]);
    this.repository.queueNew(this.tx, [...this.made]);
    this.repository.queueInsert(this.tx, withSystemSides(this.entries, this.tx.now));
  }

  private make(userId: string): Wallet {
    const wallet = { userId, balance: 0, entryCount: 0 };
    this.wallets.set(userId, wallet);
    this.made.add(wallet);
    return wallet;
  }
}

function userIdsOf(holders: Holder[]): string[] {
  return distinct(holders.map(({ userId }) => userId));
}

function walletSide(transfer: Transfer, now: Date): LedgerEntry {
  return {
    id: transfer.entryId ?? newId(now),
    account: 'wallet',
    holder: transfer.userId,
    number: 0,
    amount: transfer.amount,
    balanceAfter: null,
    kind: transfer.kind,
    packetId: transfer.packetId ?? null,
    orderId: transfer.orderId ?? null,
    rainId: transfer.rainId ?? null,
    reference: transfer.reference ?? null,
    createdAt: now,
  };
}

const systemHolderOf = ({ packetId, orderId, rainId }: LedgerEntry) => packetId ?? orderId ?? rainId ?? '';

/** Adds one entry for each system account and kind, so a batch of claims takes from its packet once. */
function withSystemSides(entries: LedgerEntry[], now: Date): LedgerEntry[] {
  const groups = groupBy(entries, (entry) => entry.kind + systemHolderOf(entry));
  const sides = [...groups.values()].map((own): LedgerEntry => {
    const first = present(own[0]);
    return {
      ...first,
      id: newId(now),
      account: first.packetId ? 'packet' : first.orderId ? 'order' : first.rainId ? 'rain' : 'host',
      holder: systemHolderOf(first),
      number: 0,
      amount: -sum(own, ({ amount }) => amount),
      balanceAfter: null,
      reference: null,
    };
  });
  return [...entries, ...sides];
}
