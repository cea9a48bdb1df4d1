import { Injectable } from '@nestjs/common';
import type { DateTime } from 'luxon';
import { asStarted, CheckoutsRepository, LOST_HANDOUT } from '../../checkouts';
import { type Payment, PaymentsRepository } from '../../orders';
import { chunks, Database, idFloor, indexBy, keysetPages, present, type Sql, sum } from '../../platform';
import {
  isOwnNumber,
  numberOf,
  patiently,
  type Provider,
  Providers,
  type StatementLine,
} from '../../providers';
import { StraysRepository } from '../../recovery';
import {
  DisputesService,
  OutsideRefundsService,
  type Refund,
  RefundsRepository,
  termsOfRefund,
} from '../../refunds';
import { ROWS_PER_READ, StatementsRepository } from './statements.repository';
import { Tally } from './tally';
import { WalletCheck } from './wallet-check';

const LINES_PER_READ = 500;
const READ_TIMEOUT_MS = 60_000;
/** A refund that took longer than this is compared only if the statement has it. */
const SLOWEST_REFUND = { days: 60 };

type ReadAfter<T> = (sql: Sql, afterId: string) => Promise<T[]>;

/** Compares a day of a provider's books with ours, both ways. It first records the disputes and the refunds made there. */
@Injectable()
export class StatementCheck {
  constructor(
    private readonly database: Database,
    private readonly statements: StatementsRepository,
    private readonly payments: PaymentsRepository,
    private readonly refunds: RefundsRepository,
    private readonly checkouts: CheckoutsRepository,
    private readonly outsideRefunds: OutsideRefundsService,
    private readonly disputes: DisputesService,
    private readonly wallets: WalletCheck,
    private readonly providers: Providers,
    private readonly strays: StraysRepository,
  ) {}

  async run(provider: string, day: DateTime) {
    const tally = new Tally(provider, day);
    const lines: StatementLine[] = [];
    await this.providers.ask(provider, 'read a statement', async ({ statements }) => {
      for await (const line of present(statements).read(day)) lines.push(line);
    });
    for (const some of chunks(lines, LINES_PER_READ))
      await this.compareTheirs(tally, await this.wallets.compareTheirs(tally, some));
    await this.compareOurPayments(tally, day);
    await this.compareOurRefunds(tally, day);
    await this.wallets.compareOurs(tally, day);
    return tally;
  }

  private async compareTheirs(tally: Tally, lines: StatementLine[]): Promise<void> {
    if (lines.length === 0) return;
    const references = lines.map(({ paymentReference: reference }) => ({
      provider: tally.provider,
      reference,
    }));
    const found = await this.database.session((sql) => this.payments.ofReferences(sql, references));
    const payments = indexBy(found, ({ reference }) => reference);
    const refunded = lines.flatMap(
      (line) => (line.kind === 'refund' && payments.get(line.paymentReference)) || [],
    );
    const refunds = await this.completedOf(refunded);
    const unknown = references.filter(({ reference }) => !payments.has(reference));
    const closed = await this.database.session((sql) => this.strays.closedAmong(sql, unknown));
    for (const line of lines) {
      const { kind, number, paymentReference } = line;
      if (closed.has(paymentReference)) continue;
      const payment = payments.get(paymentReference);
      // The rest is the merchant's other business.
      if (!isOwnNumber(number) && !payment?.checkoutId) continue;
      if (kind === 'dispute') {
        tally.add('disputed', line);
        if (payment) await patiently(() => this.disputes.review(payment));
        continue;
      }
      const ours =
        kind === 'payment' ? payment?.amount : payment && (await this.paidBack(line, payment, refunds));
      const figure = kind === 'payment' ? 'taken' : 'refunded';
      tally.compareLine(figure, { ...line, kind }, payment?.orderId ?? null, ours || null);
    }
  }

  /** What Qiang has for a refund's line. One that was made at the provider may have paid several of ours. */
  private async paidBack(
    { number, amount }: StatementLine,
    payment: Payment,
    completed: Map<string | null, Refund[]>,
  ): Promise<number> {
    const isThisOne = ({ id, attempt, reference }: Refund) =>
      [numberOf(id, attempt), reference].includes(number);
    const amountIn = (refunds: typeof completed) =>
      sum(refunds.get(payment.id)?.filter(isThisOne) ?? [], (refund) => refund.amount);
    // At Alipay, a refund that was made with no number of its own has the checkout's.
    const isOurs = isOwnNumber(number) && number !== payment.checkoutId;
    if (amountIn(completed) === amount || isOurs) return amountIn(completed);
    await patiently(() => this.outsideRefunds.review(payment, number));
    return amountIn(await this.completedOf([payment]));
  }

  private completedOf(payments: Payment[]) {
    return this.database.session((sql) => this.refunds.completedOf(sql, payments));
  }

  /** A provider may book on another day than Qiang does, so it is asked about whatever its statement lacks. */
  private async compareOurPayments(tally: Tally, day: DateTime): Promise<void> {
    const { provider } = tally;
    const end = day.plus({ days: 1 }).toJSDate();
    const read = (sql: Sql, afterId: string) => this.statements.collected(sql, provider, afterId, end);
    for await (const payment of this.each(day, read)) {
      const { checkoutId: id, saleId, reference, orderId, amount, paidAt: at } = payment;
      if (tally.seen.has(reference)) continue;
      const found = await this.database.session((sql) => this.checkouts.named(sql, [{ saleId, id }]));
      // It was recovered on the provider's own word, perhaps days after it was paid.
      if (found.get(id)?.handout === LOST_HANDOUT) continue;
      const checkout = asStarted(found.get(id));
      const state = checkout && (await this.ask(tally, (each) => each.query(checkout)));
      const theirs = typeof state === 'object' && state.reference === reference ? state.amount : null;
      tally.compare(
        { kind: 'payment', number: id, paymentReference: reference, at },
        orderId,
        amount,
        theirs,
      );
    }
  }

  private async compareOurRefunds(tally: Tally, day: DateTime): Promise<void> {
    const period = [day.toJSDate(), day.plus({ days: 1 }).toJSDate()] as const;
    const read = (sql: Sql, afterId: string) =>
      this.statements.paidBack(sql, tally.provider, afterId, ...period);
    for await (const refund of this.each(day.minus(SLOWEST_REFUND), read)) {
      const { id, attempt, paymentId, orderId, amount } = refund;
      if (tally.seen.has(numberOf(id, attempt))) continue;
      const payment = await this.database.session((sql) => this.payments.find(sql, present(paymentId)));
      const terms = termsOfRefund(refund, present(payment));
      const state = await this.ask(tally, (each) => each.findRefund(terms));
      const line = {
        kind: 'refund',
        number: terms.number,
        paymentReference: terms.payment.reference,
        at: present(refund.completedAt),
      } as const;
      tally.compare(line, orderId, amount, state?.status === 'completed' ? amount : null);
    }
  }

  private async ask<T>(tally: Tally, call: (provider: Provider) => Promise<T>): Promise<T | undefined> {
    return tally.mayAsk()
      ? patiently(() => this.providers.ask(tally.provider, 'confirm a line', call))
      : undefined;
  }

  /** The rows that were created since a time, in the order of their ids. */
  private async *each<T extends { id: string }>(since: DateTime, read: ReadAfter<T>) {
    const readPage = (afterId: string) => this.database.session((sql) => read(sql, afterId), READ_TIMEOUT_MS);
    for await (const rows of keysetPages(idFloor(since.toJSDate()), ROWS_PER_READ, readPage, ({ id }) => id))
      yield* rows;
  }
}
