import { Injectable } from '@nestjs/common';
import { groupBy, indexBy, newId, present, refuse, type Result, sum, type Tx } from '../platform';
import { type EntryKind, LedgerEntry, Wallet } from './wallet.entities';

/** Money between a user's wallet and the account of the packet or order, or the host's if neither is named. */
export interface Transfer {
  userId: string;
  amount: number;
  kind: EntryKind;
  packetId?: string;
  orderId?: string;
  reference?: string | null;
  entryId?: string;
}

/** The only code that moves money. Every move is written on both sides, so the ledger sums to zero. */
@Injectable()
export class Ledger {
  /** Pays into wallets, with three statements for any number of transfers. Returns the wallets' entries. */
  async credit(tx: Tx, transfers: Transfer[]): Promise<LedgerEntry[]> {
    if (transfers.length === 0) return [];
    const gains = [...groupBy(transfers, ({ userId }) => userId)]
      .map(([userId, own]) => ({ userId, balance: sum(own, ({ amount }) => amount), entryCount: own.length }))
      .sort((a, b) => (a.userId < b.userId ? -1 : 1));
    await tx.insert(
      Wallet,
      gains,
      'balance = balance + VALUES(balance), entryCount = entryCount + VALUES(entryCount)',
    );
    return this.record(tx, transfers, await walletsOf(tx, transfers));
  }

  /** Takes from wallets: all of the transfers, or none if any wallet holds too little. */
  async debit(tx: Tx, transfers: Transfer[]): Promise<Result<LedgerEntry[]>> {
    const locked = await walletsOf(tx, transfers, 'FOR UPDATE');
    const wallets = indexBy(locked, ({ userId }) => userId);
    for (const { userId, amount } of transfers) {
      const wallet = wallets.get(userId);
      if (!wallet || wallet.balance < amount) return refuse('insufficient_funds');
      wallet.balance -= amount;
      wallet.entryCount++;
    }
    await tx.insert(Wallet, locked, 'balance = VALUES(balance), entryCount = VALUES(entryCount)');
    return this.record(
      tx,
      transfers.map((transfer) => ({ ...transfer, amount: -transfer.amount })),
      locked,
    );
  }

  /** The wallets are locked and already changed, so each entry's balance is found by counting back. */
  private async record(tx: Tx, transfers: Transfer[], changed: Wallet[]): Promise<LedgerEntry[]> {
    const wallets = indexBy(changed, ({ userId }) => userId);
    const entries = transfers.map((transfer) => walletSide(transfer, tx.now));
    for (const entry of entries.toReversed()) {
      const wallet = present(wallets.get(entry.holder));
      entry.number = wallet.entryCount--;
      entry.balanceAfter = wallet.balance;
      wallet.balance -= entry.amount;
    }
    await tx.insert(LedgerEntry, [...entries, ...systemSides(entries, tx.now)]);
    return entries;
  }
}

function walletsOf(tx: Tx, transfers: Transfer[], locking: 'FOR UPDATE' | '' = ''): Promise<Wallet[]> {
  const userIds = transfers.map(({ userId }) => userId);
  return tx.rows(`SELECT * FROM wallets FORCE INDEX (PRIMARY) WHERE userId IN (?) ${locking}`, [userIds]);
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
    reference: transfer.reference ?? null,
    createdAt: now,
  };
}

/** One entry for each system account and kind, so a batch of claims takes from its packet once. */
function systemSides(entries: LedgerEntry[], now: Date): LedgerEntry[] {
  const groups = groupBy(entries, ({ kind, packetId, orderId }) => kind + (packetId ?? orderId ?? ''));
  return [...groups.values()].map((own) => {
    const first = present(own[0]);
    return {
      ...first,
      id: newId(now),
      account: first.packetId ? 'packet' : first.orderId ? 'order' : 'host',
      holder: first.packetId ?? first.orderId ?? '',
      number: 0,
      amount: -sum(own, ({ amount }) => amount),
      balanceAfter: null,
    };
  });
}
