export class InfoView {
  /** The ISO 4217 code of every amount. */
  currency!: string;
  /** How many a major unit has: with 2, an amount of 1990 is 19.90. */
  decimals!: number;
  /** For counting down by the server's clock. */
  serverTime!: Date;
}
