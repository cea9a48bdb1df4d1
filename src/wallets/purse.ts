import { fromJsonText, type Settings, sum, toJsonText } from '../platform';
import type { EntryKind, Wallet } from './wallet.entities';

export type Rules = Pick<Settings, 'payouts' | 'winningsHoldSeconds'>;

/** Wins from one source within this part of the hold are kept as one, so a wallet's list stays short. */
const MERGED_PART = 1 / 100;

/** Money from one campaign or rain that has not ripened. */
interface Winning {
  from: string;
  amount: number;
  atMs: number;
  /** The order that it paid for, whose refund brings it back as it was. */
  orderId?: string;
}

type Pot = 'unripe' | 'toppedUp' | 'free';
export type Parts = Record<Pot, number>;

/** What each debit may take, in this order. */
const POTS: Partial<Record<EntryKind, Pot[]>> = {
  order_paid: ['unripe', 'toppedUp', 'free'],
  packet_sent: ['toppedUp', 'free'],
  rain_sent: ['toppedUp', 'free'],
  withdrawal: ['free'],
  payout: ['free'],
  top_up_refund: ['toppedUp'],
  chargeback: ['toppedUp', 'free', 'unripe'],
};

export const emptyWallet = (userId: string): Wallet => ({
  userId,
  balance: 0,
  entryCount: 0,
  toppedUp: null,
  held: null,
  winnings: null,
});

/** A wallet's money at one moment, by where it came from. That decides where it may go. */
export class Purse {
  private readonly winnings: Winning[];

  constructor(
    readonly wallet: Wallet,
    private readonly rules: Rules,
    private readonly nowMs: number,
  ) {
    const ripeUntilMs = nowMs - rules.winningsHoldSeconds * 1_000;
    this.winnings = fromJsonText<Winning[]>(wallet.winnings)?.filter(({ atMs }) => atMs > ripeUntilMs) ?? [];
  }

  get funds() {
    const { free, unripe, toppedUp } = this.pots(this.wallet.held ?? 0);
    const withdrawable = this.rules.payouts === 'on' ? free : free + unripe;
    return { withdrawable, refundable: toppedUp, unripe: this.unripe() };
  }

  /** In all, or from one campaign or rain. */
  unripe(sourceId?: string): number {
    return sum(this.inWallet(sourceId), ({ amount }) => amount);
  }

  /** What a debit would take from each pot, if they hold enough. */
  partsOf(kind: EntryKind, amount: number): Parts | undefined {
    const pots = this.pots(kind === 'chargeback' ? 0 : (this.wallet.held ?? 0));
    const order = POTS[kind] ?? [];
    // Without payouts, winnings go wherever free money does. They go last, so they can still be taken back.
    const mayTakeMore = this.rules.payouts === 'off' && order.includes('free');
    const parts = { unripe: 0, toppedUp: 0, free: 0 };
    for (const pot of new Set<Pot>(mayTakeMore ? [...order, 'unripe'] : order))
      amount -= parts[pot] = Math.min(amount, pots[pot]);
    return amount === 0 ? parts : undefined;
  }

  win(from: string, amount: number, atMs = this.nowMs): void {
    const stepOf = (ms: number) => Math.floor(ms / (this.rules.winningsHoldSeconds * 1_000 * MERGED_PART));
    const near = this.inWallet(from).find((each) => stepOf(each.atMs) === stepOf(atMs));
    if (near) Object.assign(near, { amount: near.amount + amount, atMs: Math.max(near.atMs, atMs) });
    else if (amount > 0) this.winnings.push({ from, amount, atMs });
  }

  /** Takes the newest first, which have the longest to wait. */
  spendWinnings(amount: number, { from, orderId }: { from?: string; orderId?: string }): void {
    const newest = this.inWallet(from).sort((a, b) => b.atMs - a.atMs);
    const taken = takeFrom(newest, amount);
    if (orderId) this.winnings.push(...taken.map((each) => ({ ...each, orderId })));
  }

  regainWinnings(amount: number, orderId: string): void {
    const spent = this.winnings.filter((each) => each.orderId === orderId);
    for (const each of takeFrom(spent, amount)) this.win(each.from, each.amount, each.atMs);
  }

  toRow(): Wallet {
    const left = this.winnings.filter(({ amount }) => amount > 0);
    this.wallet.winnings = toJsonText(left.length > 0 ? left : null);
    return this.wallet;
  }

  /** A hold lies on topped-up money first, and on winnings last. */
  private pots(held: number): Parts {
    const toppedUp = this.wallet.toppedUp ?? 0;
    const rest = Math.max(this.wallet.balance - Math.max(toppedUp, held), 0);
    const unripe = Math.min(this.unripe(), rest);
    return { toppedUp: Math.max(toppedUp - held, 0), unripe, free: rest - unripe };
  }

  private inWallet(sourceId?: string): Winning[] {
    return this.winnings.filter(({ from, orderId }) => !orderId && from === (sourceId ?? from));
  }
}

/** Lessens them in turn by up to `amount` in all, and returns what each lost. */
function takeFrom(winnings: Winning[], amount: number): Winning[] {
  return winnings.map((winning) => {
    const part = Math.min(amount, winning.amount);
    amount -= part;
    winning.amount -= part;
    return { ...winning, amount: part };
  });
}
