import type { DateTime } from 'luxon';
import type { StatementLine } from '../../providers';
import { type Figure, QUARTER_HOUR_MS, type QuarterSums } from './statement.entity';
import type { StatementDifferenceView } from './statements.view';

const MAX_KEPT = 200;
/** After this many questions to the provider, whatever else its statement lacks counts as a difference. */
const MAX_QUESTIONS = 1_000;
const LAST_QUARTER = 95;

type Line = Pick<StatementDifferenceView, 'kind' | 'number' | 'paymentReference'> & { at: Date };

/** What the check of one day has found so far. */
export class Tally {
  lineCount = 0;
  differenceCount = 0;
  readonly differences: StatementDifferenceView[] = [];
  readonly sums: QuarterSums = {};
  /** The references of the payments, and the numbers of the refunds and payouts, that the statement has. */
  readonly seen = new Set<string>();
  private questions = 0;

  constructor(
    readonly provider: string,
    private readonly day: DateTime,
  ) {}

  mayAsk(): boolean {
    return ++this.questions <= MAX_QUESTIONS;
  }

  /** Adds to the provider's own figures. Whatever this check finds is of its day, even if its time says otherwise. */
  add(figure: Figure | 'differenceCount', { at, amount }: Pick<StatementLine, 'at' | 'amount'>): void {
    const quarter = Math.floor((at.getTime() - this.day.toMillis()) / QUARTER_HOUR_MS);
    const sums = (this.sums[Math.min(Math.max(quarter, 0), LAST_QUARTER)] ??= {});
    sums[figure] = (sums[figure] ?? 0) + amount;
  }

  /** For a line of the statement. */
  compareLine(figure: Figure, line: Line & StatementLine, orderId: string | null, ours: number | null): void {
    this.add(figure, line);
    if (line.isUnsettled) return;
    this.lineCount++;
    this.seen.add(line.kind === 'payment' ? line.paymentReference : line.number);
    this.compare(line, orderId, ours, line.amount);
  }

  compare(line: Line, orderId: string | null, ours: number | null, theirs: number | null): void {
    const { kind, number, paymentReference, at } = line;
    if (ours === theirs) return;
    this.add('differenceCount', { at, amount: 1 });
    if (++this.differenceCount <= MAX_KEPT)
      this.differences.push({ kind, number, paymentReference, orderId, ours, theirs });
  }
}
