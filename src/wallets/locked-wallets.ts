import { indexBy, refuse, refuseField, type Result, type Tx } from '../platform';
import { subjectOf, type Transfer, walletSide, withSystemSides } from './entries';
import { emptyWallet, Purse, type Rules } from './purse';
import type { LedgerEntry, SpentTopUp, Wallet } from './wallet.entities';
import type { WalletsRepository } from './wallets.repository';

type Spending = Omit<SpentTopUp, 'amount'>;

const nameOf = ({ userId, subjectId }: Spending) => `${subjectId}:${userId}`;

/** Wallets under their row locks. Transfers are made in memory, and then written together. */
export class LockedWallets {
  private readonly stored: Map<string, Wallet>;
  private readonly purses = new Map<string, Purse>();
  private readonly changed = new Set<Purse>();
  private readonly entries: LedgerEntry[] = [];
  private readonly spentChanges: SpentTopUp[] = [];
  private spent = new Map<string, SpentTopUp>();

  constructor(
    private readonly tx: Tx,
    private readonly repository: WalletsRepository,
    private readonly rules: Rules,
    wallets: Wallet[],
    private readonly busy = new Set<string>(),
  ) {
    this.stored = indexBy(wallets, ({ userId }) => userId);
  }

  isBusy(userId: string): boolean {
    return this.busy.has(userId);
  }

  balanceOf(userId: string): number {
    return this.purseOf(userId).wallet.balance;
  }

  /** Whether more is held than the wallet has. */
  isInDebt(userId: string): boolean {
    const { held, balance } = this.purseOf(userId).wallet;
    return (held ?? 0) > balance;
  }

  fundsOf(userId: string): Purse['funds'] {
    return this.purseOf(userId).funds;
  }

  /**
   * Comes before credits from a packet, rain or order that the same users paid for, so that topped-up money returns as such.
   * It asks MySQL only about wallets that were ever topped up.
   */
  async recall(spendings: Spending[]): Promise<void> {
    const own = spendings.filter(({ userId }) => typeof this.stored.get(userId)?.toppedUp === 'number');
    this.spent = indexBy(await this.repository.spentOn(this.tx, own), nameOf);
  }

  debit(transfer: Transfer): Result<LedgerEntry> {
    const { userId, amount, kind, orderId } = transfer;
    const purse = this.purseOf(userId);
    const parts = purse.partsOf(kind, amount);
    if (!parts) return kind === 'top_up_refund' ? refuse('insufficient_funds') : whyNotTaken(purse, amount);
    purse.spendWinnings(parts.unripe, { orderId });
    this.spendTopUp(purse, transfer, parts.toppedUp);
    return this.enter(purse, { ...transfer, amount: -amount });
  }

  /** Money that `ripens` is a share of a packet or a rain that may yet be taken back. */
  credit(transfer: Transfer, { ripens = false } = {}): LedgerEntry {
    const { userId, amount, kind, orderId } = transfer;
    const purse = this.purseOf(userId);
    const rest = amount - this.regainTopUp(purse, transfer);
    if (kind === 'top_up' || kind === 'top_up_returned')
      purse.wallet.toppedUp = (purse.wallet.toppedUp ?? 0) + rest;
    else if (ripens) purse.win(subjectOf(transfer), rest);
    else if (orderId) purse.regainWinnings(rest, orderId);
    return this.enter(purse, transfer);
  }

  /** Takes all that the user has left of their unripe winnings from that campaign or rain. Returns how much that is. */
  takeBack(userId: string, source: Pick<Transfer, 'packetId' | 'rainId'>): number {
    const [purse, from] = [this.purseOf(userId), subjectOf(source)];
    const amount = purse.unripe(from);
    purse.spendWinnings(amount, { from });
    if (amount > 0) this.enter(purse, { ...source, userId, amount: -amount, kind: 'taken_back' });
    return amount;
  }

  /** Keeps that much from being spent, even if it has yet to come in. A negative amount frees it. */
  hold(userId: string, amount: number): void {
    const purse = this.purseOf(userId);
    purse.wallet.held = (purse.wallet.held ?? 0) + amount;
    this.changed.add(purse);
  }

  write(): void {
    const { tx, repository } = this;
    const rows = [...this.changed].map((purse) => purse.toRow());
    const thoseThat = (exist: boolean) => rows.filter(({ userId }) => this.stored.has(userId) === exist);
    repository.queueBalances(tx, thoseThat(true));
    repository.queueNew(tx, thoseThat(false));
    repository.queueSpent(tx, this.spentChanges);
    repository.queueInsert(tx, withSystemSides(this.entries, tx.now));
  }

  private enter(purse: Purse, transfer: Transfer): LedgerEntry {
    const { wallet } = purse;
    const entry = walletSide(transfer, ++wallet.entryCount, (wallet.balance += transfer.amount), this.tx.now);
    this.changed.add(purse);
    this.entries.push(entry);
    return entry;
  }

  private spendTopUp({ wallet }: Purse, transfer: Transfer, amount: number): void {
    if (amount === 0) return;
    wallet.toppedUp = (wallet.toppedUp ?? 0) - amount;
    this.spentChanges.push({ userId: wallet.userId, subjectId: subjectOf(transfer), amount });
  }

  private regainTopUp(purse: Purse, transfer: Transfer): number {
    const spent = this.spent.size > 0 && this.spent.get(nameOf(spendingOf(transfer)));
    if (!spent) return 0;
    const amount = Math.min(spent.amount, transfer.amount);
    spent.amount -= amount;
    this.spendTopUp(purse, transfer, -amount);
    return amount;
  }

  private purseOf(userId: string): Purse {
    const known = this.purses.get(userId);
    if (known) return known;
    const purse = new Purse(this.stored.get(userId) ?? emptyWallet(userId), this.rules, +this.tx.now);
    this.purses.set(userId, purse);
    return purse;
  }
}

export const spendingOf = (transfer: Transfer) => ({
  userId: transfer.userId,
  subjectId: subjectOf(transfer),
});

function whyNotTaken({ wallet, funds: { unripe } }: Purse, amount: number) {
  const { balance } = wallet;
  if (balance < amount) {
    const message = `This takes ${amount}, and the wallet holds ${balance}.`;
    return refuseField('insufficient_funds', 'amount', 'more_than_balance', message, { amount, balance });
  }
  const [toppedUp, held] = [wallet.toppedUp ?? 0, wallet.held ?? 0];
  const message = `Of the balance of ${balance}, ${unripe} is unripe winnings, ${toppedUp} was topped up and ${held} is held.`;
  return refuseField('not_withdrawable', 'amount', 'more_than_usable', message, {
    balance,
    unripe,
    toppedUp,
    held,
  });
}
