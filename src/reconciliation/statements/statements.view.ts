export class StatementDifferenceView {
  kind!: 'payment' | 'refund' | 'payout';
  /** The number of the order, the top-up, the refund or the payout at the provider. */
  number!: string;
  paymentReference!: string;
  orderId!: string | null;
  /** What moved by Qiang's books. With null, nothing did. */
  ours!: number | null;
  /** What moved by the provider's. */
  theirs!: number | null;
}

export class StatementView {
  provider!: string;
  /** In UTC for Stripe, and in China's time for the others. */
  day!: string;
  /** The provider's payments, refunds and payouts that concern Qiang. */
  lineCount!: number;
  differenceCount!: number;
  /** The first 200. */
  differences!: StatementDifferenceView[];
  checkedAt!: Date;
}
