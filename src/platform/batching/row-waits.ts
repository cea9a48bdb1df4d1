import { Inject, Injectable } from '@nestjs/common';
import { Bulkhead } from '../bulkhead';
import { type Settings, SETTINGS } from '../config/settings';
import type { WhenBusy } from '../database/sql';

/** One transaction has the row, and the next waits for it in MySQL. */
const TURNS_PER_SUBJECT = 2;
/** A row that this process got so recently is only busy. */
const JUST_BUSY_MS = 500;

/**
 * This process's waits for subjects' rows that someone else has locked. Waiting in MySQL takes a connection,
 * so each subject may have two, and the rest of its transactions queue here.
 */
@Injectable()
export class RowWaits {
  private freeForBatches: number;
  private readonly operators: Bulkhead;
  private readonly turns = new WhileUsed(() => new Bulkhead(TURNS_PER_SUBJECT, 1));
  private readonly waits = new WhileUsed(() => ({ lockedAtMs: -Infinity }));

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.freeForBatches = Math.floor(settings.mysqlPoolSize / 4);
    this.operators = new Bulkhead(settings.mysqlPoolSize);
  }

  /** Runs a batch of one subject. It may wait in MySQL if there is room for that, and otherwise must skip. */
  batch<T>(subjectId: string, transaction: (whenBusy: WhenBusy) => Promise<T>): Promise<T> {
    return this.inTurn(subjectId, () => {
      if (this.freeForBatches === 0) return transaction('skip');
      this.freeForBatches--;
      return transaction('wait').finally(() => this.freeForBatches++);
    });
  }

  /** Runs an operator's transaction that locks a sale or a packet. Its route needs `@OwnBulkhead`. */
  change<T>(subjectId: string, transaction: () => Promise<T>): Promise<T> {
    return this.inTurn(subjectId, () => this.operators.run(transaction));
  }

  /** Counts the subject as waited for while `work` runs. */
  during(subjectId: string, work: () => Promise<void>): Promise<void> {
    return this.waits.use(subjectId, work);
  }

  noteLocked(subjectId: string): void {
    const wait = this.waits.get(subjectId);
    if (wait) wait.lockedAtMs = performance.now();
  }

  isHeldUp(subjectId: string): boolean {
    const wait = this.waits.get(subjectId);
    return wait !== undefined && performance.now() - wait.lockedAtMs > JUST_BUSY_MS;
  }

  private inTurn<T>(subjectId: string, work: () => Promise<T>): Promise<T> {
    return this.turns.use(subjectId, (turns) => turns.run(work));
  }
}

/** A value for each key, which lasts while some work uses it. */
export class WhileUsed<Value> {
  private readonly entries = new Map<string, { value: Value; users: number }>();

  constructor(private readonly create: () => Value) {}

  get(key: string): Value | undefined {
    return this.entries.get(key)?.value;
  }

  usersOf(key: string): number {
    return this.entries.get(key)?.users ?? 0;
  }

  async use<T>(key: string, work: (value: Value) => Promise<T>): Promise<T> {
    const entry = this.entries.get(key) ?? { value: this.create(), users: 0 };
    this.entries.set(key, entry);
    entry.users++;
    try {
      return await work(entry.value);
    } finally {
      if (--entry.users === 0) this.entries.delete(key);
    }
  }
}
