import { Injectable, Logger } from '@nestjs/common';
import { type Code, Database, groupBy, Outage, present, type Tx } from '../platform';
import { Drift, type Finding } from './drift';
import type { Entry, Outcome } from './entry';
import { batchSizes } from './gate-metrics';
import { Rejections } from './rejections';

/** Redis's clock may run this far ahead of MySQL's before an entry is judged by MySQL's. */
const CLOCK_SLACK_MS = 1_000;

/** An outcome, and what it shows to be wrong with the gate, if anything. */
export type Verdict<Win> = Outcome<Win> & { drift?: string };

/** The locked rows of a batch's subjects. It judges entries one by one in memory, then writes them all. */
export interface Book<Ask, Grant, Win> {
  /** The committed win that this entry is a replay or a repeat of. It stands before any rule. */
  earlierWin(entry: Entry<Ask, Grant>): Outcome<Win> | undefined;
  /** Applies the rules as of `atMs`, the time of admission. */
  judge(entry: Entry<Ask, Grant>, atMs: number): Verdict<Win>;
  write(): Promise<void>;
}

/** It must ask for its locks before its first `await`: the read of earlier rejections follows in the same message. */
export type OpenBook<Ask, Grant, Win> = (
  tx: Tx,
  entries: Entry<Ask, Grant>[],
) => Promise<Book<Ask, Grant, Win>>;

/** Decides entries for good, in MySQL, trusting nothing that the gate said. */
@Injectable()
export class Settlement {
  private readonly logger = new Logger(Settlement.name);
  private readonly books = new Map<string, OpenBook<unknown, unknown, unknown>>();

  constructor(
    private readonly database: Database,
    private readonly rejections: Rejections,
    private readonly drift: Drift,
  ) {}

  register<Ask, Grant, Win>(kind: string, open: OpenBook<Ask, Grant, Win>): void {
    this.books.set(kind, open as OpenBook<unknown, unknown, unknown>);
  }

  knows(kind: unknown): boolean {
    return this.books.has(kind as string);
  }

  /** Returns the committed outcomes by entry id. An outage is thrown, and is never taken for a bad entry. */
  async settle(entries: Entry[]): Promise<Map<string, Outcome>> {
    const ofEachKind = [...groupBy(entries, ({ kind }) => kind).values()];
    return new Map((await Promise.all(ofEachKind.map((batch) => this.settleAround(batch)))).flat());
  }

  /** A batch that fails on its data is halved until the bad entry is alone, and that one is rejected. */
  private async settleAround(entries: Entry[]): Promise<[string, Outcome][]> {
    const { kind } = present(entries[0]);
    const open = present(this.books.get(kind));
    try {
      const outcomes = await this.commit(entries, open);
      batchSizes.observe({ kind }, entries.length);
      return outcomes;
    } catch (error) {
      if (error instanceof Outage) throw error;
      this.logger.error(error);
    }
    if (entries.length === 1) return this.commit(entries, rejectingInsteadOf(open));
    const half = entries.length >> 1;
    return [
      ...(await this.settleAround(entries.slice(0, half))),
      ...(await this.settleAround(entries.slice(half))),
    ];
  }

  private commit(entries: Entry[], open: OpenBook<unknown, unknown, unknown>): Promise<[string, Outcome][]> {
    return this.database.transaction(async (tx) => {
      const [book, known] = await Promise.all([
        open(tx, entries),
        this.rejections.reasonsOf(tx, entries.filter(mayBeReplayed)),
      ]);
      const latestMs = tx.now.getTime() + CLOCK_SLACK_MS;
      const outcomes = new Map<string, Outcome>();
      const rejected: { entry: Entry; reason: Code }[] = [];
      const findings = new Map<string, Finding>();

      for (const entry of entries) {
        if (outcomes.has(entry.id)) continue;
        const reason = known.get(entry.id);
        const verdict: Verdict<unknown> = reason
          ? { reason }
          : (book.earlierWin(entry) ?? book.judge(entry, Math.min(entry.at, latestMs)));
        outcomes.set(entry.id, verdict);
        if (reason) continue;
        if ('reason' in verdict && mayBeReplayed(entry)) rejected.push({ entry, reason: verdict.reason });
        const finding = verdict.drift ?? (entry.grant ? wronglyAdmitted(verdict) : undefined);
        if (finding) findings.set(entry.subjectId, { kind: entry.kind, subjectId: entry.subjectId, finding });
      }

      await book.write();
      await this.rejections.add(tx, rejected);
      await this.drift.record(tx, [...findings.values()]);
      return [...outcomes];
    });
  }
}

function mayBeReplayed(entry: Entry): boolean {
  return entry.grant !== undefined || entry.doubtful === true;
}

/** The gate deducted for this entry, so if it took nothing the gate is now short. */
function wronglyAdmitted(outcome: Outcome): string | undefined {
  if ('reason' in outcome) return `settlement rejected an admitted entry: ${outcome.reason}`;
  return outcome.repeat ? 'the gate admitted a user who had already won' : undefined;
}

/** Takes the same locks, and keeps a win that is already committed, but writes no new one. */
function rejectingInsteadOf(open: OpenBook<unknown, unknown, unknown>): OpenBook<unknown, unknown, unknown> {
  return async (tx, entries) => {
    const book = await open(tx, entries);
    return {
      earlierWin: (entry) => book.earlierWin(entry),
      judge: () => ({ reason: 'invalid_state' }),
      write: () => Promise.resolve(),
    };
  };
}
