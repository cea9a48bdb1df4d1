/** What this request did. A repeat finds nothing left to do, and answers with zeros. */
export class TakeBackView {
  /** The users who were not blocked before. */
  blocked!: number;
  /** The wallets that money was taken from. */
  wallets!: number;
  /** What went back to the sender. */
  amount!: number;
}
