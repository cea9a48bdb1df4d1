import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import pLimit from 'p-limit';
import { PaymentsRepository } from '../orders';
import { PayoutSendingService, PayoutStepsService } from '../payouts';
import {
  chunks,
  Clock,
  Database,
  groupBy,
  Hold,
  ignoreOutage,
  indexBy,
  keysetPages,
  present,
  sum,
  timeOfId,
} from '../platform';
import {
  type Charge,
  firstOpenDay,
  idInNumber,
  isOwnNumber,
  patiently,
  type Provider,
  Providers,
  type StatementLine,
} from '../providers';
import { OutsideRefundsService, RefundsRepository } from '../refunds';
import { TopUpsRepository, TopUpStepsService } from '../top-ups';
import { BooksRepository, PAYOUTS_PER_READ } from './books.repository';
import type { Lead } from './lost-records';
import { newStray, notePaidBack } from './stray.entity';
import { StraysRepository } from './strays.repository';
import { StraysService } from './strays.service';

const LINES_PER_READ = 500;
const CALLS_AT_ONCE = 5;

export interface Unfinished {
  provider: string;
  searchedUntil: Date;
}

const inTurns = <T>(items: T[], act: (item: T) => Promise<unknown>) =>
  pLimit(CALLS_AT_ONCE).map(items, (item) => patiently(() => act(item)));

/**
 * Looks through the providers' books for what ours have lost. Whatever has a row here is put right, and the rest
 * become strays. It moves no money at any provider, and is safe to repeat.
 */
@Injectable()
export class ProviderSearch {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly hold: Hold,
    private readonly providers: Providers,
    private readonly books: BooksRepository,
    private readonly strayRows: StraysRepository,
    private readonly strays: StraysService,
    private readonly payments: PaymentsRepository,
    private readonly refunds: RefundsRepository,
    private readonly outsideRefunds: OutsideRefundsService,
    private readonly topUps: TopUpsRepository,
    private readonly topUpSteps: TopUpStepsService,
    private readonly payouts: PayoutStepsService,
    private readonly sending: PayoutSendingService,
  ) {}

  async run(since: Date, leads: Lead[]): Promise<void> {
    for (const provider of this.providers.all) {
      const { name } = provider;
      const lines = await this.linesOf(provider, since);
      const listed = new Set(lines.map(({ number }) => number));
      const unlisted = leads.filter((lead) => lead.provider === name && !listed.has(lead.number));
      await inTurns(unlisted, async (lead) => lines.push(...(await this.follow(provider, lead))));
      const byKind = groupBy(lines, ({ kind }) => kind);
      const own = (kind: StatementLine['kind']) =>
        byKind.get(kind)?.filter(({ number }) => isOwnNumber(number)) ?? [];
      for (const some of chunks(own('payment'), LINES_PER_READ)) await this.findPayments(name, some);
      for (const some of chunks(own('refund'), LINES_PER_READ)) await this.findRefunds(name, some);
      await this.noteRefundsOfStrays(name, byKind.get('refund') ?? []);
      await inTurns(own('payout'), (line) => this.findPayout(name, line));
    }
    if (this.hold.isOn) await this.askAfterUnsentPayouts();
  }

  /** The providers whose statements need not cover this time yet, and where each one's end. */
  unfinishedAt(time: Date): Unfinished[] {
    return this.providers.all
      .filter(({ statements }) => statements && !statements.isLive)
      .map((each) => ({
        provider: each.name,
        searchedUntil: firstOpenDay(each, this.clock.now()).toJSDate(),
      }))
      .filter(({ searchedUntil }) => searchedUntil <= time);
  }

  private async linesOf(provider: Provider, since: Date): Promise<StatementLine[]> {
    const { name, statements } = provider;
    if (!statements) return [];
    const lines: StatementLine[] = [];
    const first = DateTime.fromJSDate(since, { zone: statements.zone }).startOf('day');
    for (let day = first; day.toJSDate() <= this.clock.now(); day = day.plus({ days: 1 })) {
      const readDay = async () => {
        const ofDay: StatementLine[] = [];
        for await (const line of statements.read(day)) ofDay.push(line);
        return ofDay;
      };
      const read = () => this.providers.ask(name, 'read a statement', readDay);
      // A bill may come early. Until it has, WeChat Pay and Alipay answer with errors of several kinds.
      const isDue = statements.isLive ?? day < firstOpenDay(provider, this.clock.now());
      const ofDay = isDue ? patiently(read) : read().catch(ignoreOutage);
      for (const line of (await ofDay) ?? [])
        if (!line.isUnsettled || (await patiently(() => this.wasPaidBack(name, line)))) lines.push(line);
    }
    return lines;
  }

  private async wasPaidBack(
    provider: string,
    { number, amount, paymentReference }: StatementLine,
  ): Promise<boolean> {
    const terms = { number, amount, payment: { checkoutId: null, reference: paymentReference, amount } };
    const state = await this.providers.ask(provider, 'find a refund', (each) => each.findRefund(terms));
    return state?.status === 'completed';
  }

  /** Only the provider's answer counts, since anyone may have written the events. */
  private async follow(
    { name, statements }: Provider,
    { kind, number, amount }: Lead,
  ): Promise<StatementLine[]> {
    const createdAt = timeOfId(number);
    if (kind === 'payout') {
      if (await this.payouts.read(idInNumber(number))) return [];
      const state = await this.providers.ask(name, 'find a payout', ({ payouts }) =>
        payouts.find({ number, amount, account: '', name: null, attempt: 1 }),
      );
      if (!state || state.status === 'failed') return [];
      return [
        {
          kind,
          number,
          amount,
          paymentReference: 'reference' in state ? state.reference : '',
          at: createdAt,
        },
      ];
    }
    // Such a statement lacks nothing, and its provider cannot find a checkout by our number.
    if (statements?.isLive) return [];
    const terms = { channel: '', title: '', openId: null, turnAt: null, expiresAt: createdAt, createdAt };
    const state = await this.providers.ask(name, 'query a checkout', (each) =>
      each.query({ ...terms, id: number, amount }),
    );
    return typeof state === 'object'
      ? [{ kind, number, amount: state.amount, paymentReference: state.reference, at: state.paidAt }]
      : [];
  }

  private async findPayments(provider: string, lines: StatementLine[]): Promise<void> {
    const { payments, topUps } = await this.booked(provider, lines);
    if (this.hold.isOn) {
      const paid = [...payments.values()].flatMap((each) =>
        each.checkoutId ? { ...each, id: each.checkoutId } : [],
      );
      await this.database.transaction((tx) => this.books.queuePaidCheckouts(tx, paid));
    }
    const missing = lines.filter(
      ({ paymentReference }) => !payments.has(paymentReference) && !topUps.has(paymentReference),
    );
    // It goes the way of a notification that nothing has an open checkout for.
    await inTurns(missing, (line) => this.providers.tell(provider, { charge: chargeIn(line) }));
  }

  /** A refund that Qiang made and has forgotten is recorded as made at the provider, so that nobody makes it again. */
  private async findRefunds(provider: string, lines: StatementLine[]): Promise<void> {
    const { payments, topUps } = await this.booked(provider, lines);
    const ids = lines.map(({ number }) => idInNumber(number));
    const known = new Set(
      (await this.database.session((sql) => this.refunds.findAll(sql, ids))).map(({ id }) => id),
    );
    const forgotten = lines.filter(({ number }) => !known.has(idInNumber(number)));
    await inTurns(forgotten, async ({ number, amount, paymentReference }) => {
      const refund = { number, amount, status: 'completed' } as const;
      const [payment, topUp] = [payments.get(paymentReference), topUps.get(paymentReference)];
      if (payment) await this.outsideRefunds.recordForgotten(payment, refund);
      else if (topUp && !(await this.payouts.read(idInNumber(number))))
        await this.topUpSteps.take(topUp, (changes, locked) => changes.noteOutsideRefunds(locked, [refund]));
    });
  }

  private async noteRefundsOfStrays(provider: string, refunds: StatementLine[]): Promise<void> {
    const byPayment = groupBy(refunds, ({ paymentReference }) => paymentReference);
    const strays = await this.database.session((sql) => this.strayRows.unsettled(sql));
    const open = strays.filter(
      (each) => each.provider === provider && each.status === 'open' && byPayment.has(each.reference),
    );
    await inTurns(open, ({ id, reference }) => {
      const paidBack = sum(present(byPayment.get(reference)), ({ amount }) => amount);
      return this.strays.decide(id, (stray) => void notePaidBack(stray, paidBack));
    });
  }

  private async findPayout(provider: string, line: StatementLine): Promise<void> {
    if (await this.payouts.read(idInNumber(line.number))) return;
    await this.strays.keep(newStray('payout', provider, chargeIn(line), this.clock.now()));
  }

  /** One that was sent in the lost time must not be rejected, which would give its money back to the wallet. */
  private async askAfterUnsentPayouts(): Promise<void> {
    const read = (afterId: string) => this.database.session((sql) => this.books.unsentPayouts(sql, afterId));
    for await (const unsent of keysetPages('', PAYOUTS_PER_READ, read, ({ id }) => id))
      await inTurns(unsent, async (payout) => {
        const state = await this.sending.find(payout);
        if (!state) return;
        await this.payouts.take(payout, (changes, locked) => {
          if (locked.status === 'in_review') changes.release(locked);
          changes.clearToSend(locked);
          changes.noteState(locked, state);
        });
      });
  }

  /** The payments and the top-ups that these lines are about, by reference. */
  private booked(provider: string, lines: StatementLine[]) {
    const references = lines.map(({ paymentReference }) => paymentReference);
    return this.database.session(async (sql) => {
      const payments = await this.payments.ofReferences(
        sql,
        references.map((reference) => ({ provider, reference })),
      );
      const topUps = await this.topUps.ofReferences(sql, provider, references);
      return { payments: indexBy(payments, ({ reference }) => reference), topUps };
    });
  }
}

function chargeIn({
  number: checkoutId,
  paymentReference: reference,
  amount,
  at: paidAt,
}: StatementLine): Charge {
  return { checkoutId, reference, amount, paidAt };
}
