import { Injectable } from '@nestjs/common';
import {
  type Locking,
  type NumberedPeriodQuery,
  overwriting,
  type Page,
  pageByNumber,
  pairsIn,
  RepositoryOf,
  sortedBy,
  type Sql,
  type Tx,
} from '../platform';
import { emptyWallet } from './purse';
import { LedgerEntry, SpentTopUp, Wallet } from './wallet.entities';

/** Wallets, and the ledger's entries. */
@Injectable()
export class WalletsRepository extends RepositoryOf(LedgerEntry) {
  /** Written by hand, so that it shares a message with the statement before it. */
  walletsOf(sql: Sql, userIds: string[]): Promise<Wallet[]> {
    return sql.rowsIn('SELECT * FROM wallets FORCE INDEX (PRIMARY) WHERE userId IN (?)', userIds);
  }

  lockWallets(tx: Tx, userIds: string[]): Locking<Wallet[]> {
    return tx.lock(Wallet, 'userId', userIds);
  }

  /** Most of a crowd has no wallet yet, so both statements leave at once, with the message that is being made. */
  async lockOrFindBusy(tx: Tx, userIds: string[]): Promise<[locked: Wallet[], busy: Set<string>]> {
    const from = 'FROM wallets FORCE INDEX (PRIMARY) WHERE userId IN (?)';
    const [existing, locked] = await Promise.all([
      tx.rowsIn<Wallet>(`SELECT userId ${from}`, userIds),
      tx.rowsIn<Wallet>(`SELECT * ${from} FOR UPDATE SKIP LOCKED`, userIds),
    ]);
    const busy = new Set(existing.map(({ userId }) => userId));
    for (const { userId } of locked) busy.delete(userId);
    return [locked, busy];
  }

  /** It fails if someone else has just made one of them. A batch is then tried again, and finds it. */
  queueNew(tx: Tx, wallets: Wallet[]): void {
    const userIdOf = ({ userId }: Wallet) => userId;
    for (const some of tx.byShard(sortedBy(wallets, userIdOf), userIdOf)) tx.queueInsert(Wallet, some);
  }

  /** Makes those that are missing, and locks them all. */
  queueMissing(tx: Tx, userIds: string[]): void {
    tx.queueInsert(Wallet, sortedBy(userIds, String).map(emptyWallet), 'balance = balance');
  }

  queueBalances(tx: Tx, locked: Wallet[]): void {
    tx.queueInsert(Wallet, locked, overwriting('balance', 'entryCount', 'toppedUp', 'held', 'winnings'));
  }

  async spentOn(sql: Sql, spendings: Omit<SpentTopUp, 'amount'>[]): Promise<SpentTopUp[]> {
    if (spendings.length === 0) return [];
    const [condition, values] = pairsIn(spendings, 'userId', 'subjectId');
    return sql.rows(`SELECT * FROM spent_top_ups WHERE ${condition}`, values);
  }

  queueSpent(tx: Tx, changes: SpentTopUp[]): void {
    tx.queueInsert(SpentTopUp, changes, 'amount = amount + VALUES(amount)');
  }

  statementOf(sql: Sql, holder: string, query: NumberedPeriodQuery): Promise<Page<LedgerEntry>> {
    return pageByNumber(sql.use(this.table), { account: 'wallet', holder }, query);
  }
}
