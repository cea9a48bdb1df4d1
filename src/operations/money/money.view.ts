export class AmountsView {
  /** Payments for orders, by when they were paid. Late, duplicate and wrong ones count, and so do their refunds. */
  taken!: number;
  /** Refunds of payments and of top-ups, by when they were completed. */
  refunded!: number;
  /** Disputes of payments and of top-ups, by when they were opened, whatever came of them. */
  disputed!: number;
  toppedUp!: number;
  /** Payouts to users' accounts, by when they were completed. */
  paidOut!: number;
}

export class ProviderMoneyView extends AmountsView {
  provider!: string;
  /** Qiang moved it through the provider, or the host or an operator reported it, or it was paid from a wallet. */
  handledBy!: 'qiang' | 'host' | 'wallet';
}

export class ProviderFiguresView {
  /** It is `provisional` if the provider's books were read before it had closed them for this day. */
  status!: 'unchecked' | 'provisional' | 'final';
  /** By the provider's own books and times, for the same hours as the row. */
  amounts!: AmountsView | null;
  /** Of single lines. One that the provider merely booked on another day is no difference. */
  differenceCount!: number;
  /** The oldest of the checks that cover the day. */
  checkedAt!: Date | null;
}

export class DayMoneyView extends ProviderMoneyView {
  day!: string;
  /** It is null if Qiang does not read the books that hold this money. */
  statement!: ProviderFiguresView | null;
}

export class MoneyView {
  firstDay!: string;
  lastDay!: string;
  timeZone!: string;
  asOf!: Date;
  /** Without wallets, whose money was counted when it came in. */
  total!: AmountsView;
  /** Over all the days. */
  providers!: ProviderMoneyView[];
  /** Oldest first. A provider has no row on a day on which nothing is known to have moved. */
  days!: DayMoneyView[];
}
