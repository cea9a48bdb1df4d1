import type { StatementDifferenceView } from './statements.view';

const MAX_KEPT = 200;
/** After this many questions to the provider, whatever else its statement lacks counts as a difference. */
const MAX_QUESTIONS = 1_000;

type Line = Pick<StatementDifferenceView, 'kind' | 'number' | 'paymentReference'>;

/** What the check of one day has found so far. */
export class Tally {
  lineCount = 0;
  differenceCount = 0;
  readonly differences: StatementDifferenceView[] = [];
  /** The references of the payments, and the numbers of the refunds and payouts, that the statement has. */
  readonly seen = new Set<string>();
  private questions = 0;

  constructor(readonly provider: string) {}

  mayAsk(): boolean {
    return ++this.questions <= MAX_QUESTIONS;
  }

  /** For a line of the statement. */
  compareLine(line: Line & { amount: number }, orderId: string | null, ours: number | null): void {
    this.lineCount++;
    this.seen.add(line.kind === 'payment' ? line.paymentReference : line.number);
    this.compare(line, orderId, ours, line.amount);
  }

  compare(line: Line, orderId: string | null, ours: number | null, theirs: number | null): void {
    const { kind, number, paymentReference } = line;
    if (ours !== theirs && ++this.differenceCount <= MAX_KEPT)
      this.differences.push({ kind, number, paymentReference, orderId, ours, theirs });
  }
}
