import { Injectable } from '@nestjs/common';
import type { DateTime } from 'luxon';
import { type Payout, PayoutSendingService, PayoutsRepository } from '../../payouts';
import { byId, Database, keysetPages, present } from '../../platform';
import { idInNumber, isOwnNumber, numberOf, patiently, Providers, type StatementLine } from '../../providers';
import { asCheckout, outsideRefundsOf, type TopUp, TopUpNewsService, TopUpsRepository } from '../../top-ups';
import { ROWS_PER_READ, StatementsRepository } from './statements.repository';
import type { Tally } from './tally';

const QUESTIONS_AT_ONCE = 5;

const paidOut = (payout: Payout | undefined) => (payout?.status === 'completed' ? payout.amount : null);

/** The part of a day's check that is about wallets: top-ups, their refunds, and payouts. */
@Injectable()
export class WalletCheck {
  constructor(
    private readonly database: Database,
    private readonly statements: StatementsRepository,
    private readonly topUps: TopUpsRepository,
    private readonly payouts: PayoutsRepository,
    private readonly news: TopUpNewsService,
    private readonly sending: PayoutSendingService,
    private readonly providers: Providers,
  ) {}

  /** Returns the lines that are not about wallets. */
  async compareTheirs(tally: Tally, lines: StatementLine[]): Promise<StatementLine[]> {
    const references = lines.map(({ paymentReference }) => paymentReference);
    const ids = lines.flatMap(({ kind, number }) =>
      kind !== 'payment' && isOwnNumber(number) ? idInNumber(number) : [],
    );
    const topUps = await this.database.session((sql) =>
      this.topUps.ofReferences(sql, tally.provider, references),
    );
    const payouts = byId(await this.database.session((sql) => this.payouts.findAll(sql, ids)));
    const others: StatementLine[] = [];
    for (const line of lines) {
      const { kind, number, paymentReference } = line;
      const [topUp, payout] = [topUps.get(paymentReference), payouts.get(idInNumber(number))];
      if (kind === 'payout') {
        if (isOwnNumber(number)) tally.compareLine('paidOut', { ...line, kind }, null, paidOut(payout));
      } else if (!topUp) others.push(line);
      else if (kind === 'dispute') {
        tally.add('disputed', line);
        await patiently(() => this.news.reviewDispute(topUp));
      } else if (kind === 'payment') tally.compareLine('toppedUp', { ...line, kind }, null, topUp.amount);
      else
        tally.compareLine(
          'refunded',
          { ...line, kind },
          null,
          payout ? paidOut(payout) : await this.refundedOutside(topUp, number),
        );
    }
    return others;
  }

  /** The provider is asked about whatever its statement lacks. The bills of WeChat Pay and Alipay have no payouts at all. */
  async compareOurs(tally: Tally, day: DateTime): Promise<void> {
    for await (const topUp of this.each<TopUp>('top_ups', tally, day)) {
      const [checkout, paymentReference] = [asCheckout(topUp), present(topUp.reference)];
      if (tally.seen.has(paymentReference)) continue;
      const state =
        tally.mayAsk() &&
        (await patiently(() =>
          this.providers.ask(tally.provider, 'confirm a line', (each) => each.query(checkout)),
        ));
      const theirs = typeof state === 'object' && state.reference === paymentReference ? state.amount : null;
      const line = {
        kind: 'payment',
        number: checkout.id,
        paymentReference,
        at: present(topUp.paidAt),
      } as const;
      tally.compare(line, null, topUp.amount, theirs);
    }
    let asking: Payout[] = [];
    const askAll = () => Promise.all(asking.map((sent) => this.comparePayout(tally, sent)));
    for await (const sent of this.each<Payout>('payouts', tally, day)) {
      if (!tally.seen.has(numberOf(sent.id, 1))) asking.push(sent);
      if (asking.length === QUESTIONS_AT_ONCE) asking = await askAll().then(() => []);
    }
    await askAll();
  }

  private async comparePayout(tally: Tally, sent: Payout): Promise<void> {
    const { payout, state } = await patiently(() => this.sending.review(sent));
    const theirs = state?.status === 'completed' ? (state.amount ?? payout.amount) : null;
    const [number, paymentReference] = [
      numberOf(payout.id, 1),
      payout.topUpReference ?? payout.reference ?? '',
    ];
    const at = payout.endedAt ?? present(sent.sentAt);
    // Whatever a statement can list counts on the day whose statement does, and not again here.
    const isListed = payout.topUpId ?? this.providers.find(tally.provider)?.statements?.listsPayouts;
    if (theirs && !isListed) tally.add('paidOut', { at, amount: theirs });
    tally.lineCount++;
    tally.compare(
      { kind: payout.topUpId ? 'refund' : 'payout', number, paymentReference, at },
      null,
      paidOut(payout),
      theirs,
    );
  }

  private async refundedOutside(topUp: TopUp, number: string): Promise<number | null> {
    // At Alipay, a refund that was made with no number of its own has the top-up's.
    if (isOwnNumber(number) && number !== numberOf(topUp.id, 1)) return null;
    const reviewed = await patiently(() => this.news.reviewRefunds(topUp, number));
    return outsideRefundsOf(reviewed).get(number)?.amount ?? null;
  }

  private async *each<T extends { id: string }>(
    table: 'top_ups' | 'payouts',
    { provider }: Tally,
    day: DateTime,
  ) {
    const period = [day.toJSDate(), day.plus({ days: 1 }).toJSDate()] as const;
    const read = (afterId: string) =>
      this.database.session((sql) => this.statements.moved<T>(sql, table, provider, afterId, ...period));
    for await (const rows of keysetPages('', ROWS_PER_READ, read, ({ id }) => id)) yield* rows;
  }
}
