import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The part of a limit that is used, since calls that leave evenly do not arrive evenly. */
const HEADROOM = 0.9;
/** Buyers' turns take at most this part. The rest is kept for the workers. */
const BUYERS_SHARE = 0.75;
/** What the workers still get while calls are behind by more than `BEHIND_MS`. */
const LEAST_SHARE = 0.1;
const BEHIND_MS = 1_500;
/** A call that would have to wait longer is not made. */
const MAX_WAIT_MS = 4_000;
/** After a 429, calls pause and go on at this part of their rate. Each second then wins back a part of the limit. */
const SLOWDOWN = { pauseMs: 500, to: 0.7, regainedPerSecond: 0.02 };

/** A number of calls a second that all processes share. */
export interface Limit {
  name: string;
  rate: number;
}

/** How much of a limit is promised already. The times are in milliseconds, by MySQL's clock. */
@Entity('provider_budgets')
export class BudgetRow {
  @PrimaryColumn('varchar') name!: string;
  @Column('double') nextCallMs!: number;
  @Column('double') nextTurnMs!: number;
  @Column('double') nextTaskMs!: number;
  /** The rate after the last 429, and until when it stays at that. */
  @Column('double') slowedTo!: number;
  @Column('double') slowedUntilMs!: number;
}

export function unusedBudget(name: string): BudgetRow {
  return { name, nextCallMs: 0, nextTurnMs: 0, nextTaskMs: 0, slowedTo: 0, slowedUntilMs: 0 };
}

/**
 * Shares out a limit. Every call takes a time of its own, which keeps the limit. Turns and tasks only bound how much
 * work comes to ask for one, so that neither the buyers nor the workers can crowd the others out.
 */
export class Budget {
  constructor(
    private readonly row: BudgetRow,
    private readonly limit: number,
    private readonly nowMs: number,
  ) {}

  /** The calls a second that the provider is thought to take now. */
  get rate(): number {
    return this.rateAt(this.nowMs);
  }

  /** When one call may be made, or `undefined` if that is too far off. */
  takeCall(): number | undefined {
    const atMs = Math.max(this.row.nextCallMs, this.nowMs);
    if (atMs - this.nowMs > MAX_WAIT_MS) return undefined;
    this.row.nextCallMs = atMs + this.gapMs(1);
    return atMs;
  }

  /** How long someone who joins the line now must wait before asking for a call. */
  takeTurn(): number {
    const atMs = Math.max(this.row.nextTurnMs, this.nowMs);
    // By the rate at that time, or a moment's 429s would leave a long line behind an idle provider.
    this.row.nextTurnMs = atMs + this.gapMs(BUYERS_SHARE, atMs);
    return atMs - this.nowMs;
  }

  /** How many of the tasks that are due may start now. Workers ask once a second, so a second's worth is saved up. */
  takeTasks(wanted: number): number {
    const { row, nowMs } = this;
    const isBehind = row.nextCallMs > nowMs + BEHIND_MS;
    const gapMs = this.gapMs(isBehind ? LEAST_SHARE : row.nextTurnMs > nowMs ? 1 - BUYERS_SHARE : 1);
    const sinceMs = Math.min(Math.max(row.nextTaskMs, nowMs - 1_000 - gapMs), nowMs);
    const count = Math.min(wanted, Math.floor((nowMs - sinceMs) / gapMs));
    row.nextTaskMs = sinceMs + count * gapMs;
    return count;
  }

  /** Calls that already have their time may get a 429 too, which says nothing new. */
  slowDown(): void {
    const { row, nowMs } = this;
    if (nowMs < row.slowedUntilMs) return;
    row.slowedTo = Math.max(this.rate * SLOWDOWN.to, 1);
    row.nextCallMs = Math.max(row.nextCallMs, nowMs) + SLOWDOWN.pauseMs;
    row.slowedUntilMs = row.nextCallMs;
  }

  private rateAt(atMs: number): number {
    const { slowedTo, slowedUntilMs } = this.row;
    const seconds = Math.max(atMs - slowedUntilMs, 0) / 1_000;
    return Math.min(this.limit, slowedTo + seconds * SLOWDOWN.regainedPerSecond * this.limit);
  }

  private gapMs(share: number, atMs = this.nowMs): number {
    return 1_000 / (this.rateAt(atMs) * HEADROOM * share);
  }
}
