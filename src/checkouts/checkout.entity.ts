import { Column, Entity, PrimaryColumn } from 'typeorm';
import { fromJsonText } from '../platform';
import type { Handout, StartedCheckout } from '../providers';

/**
 * One attempt to pay an order at a provider. It is open while it is the order's `checkoutId`, and changes only under
 * the order's row lock.
 */
@Entity('checkouts')
export class Checkout {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varchar') orderId!: string;
  /** Our order number at the provider. */
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') provider!: string;
  @Column('varchar') channel!: string;
  @Column('bigint') amount!: number;
  /** The sale's title at the time. WeChat Pay refuses a repeated request with another title. */
  @Column('varchar') title!: string;
  @Column('varbinary') openId!: string | null;
  /**
   * The link, QR code or parameters to pay with, as JSON. It is stored before the buyer sees it, so a checkout
   * without it cannot have been paid.
   */
  @Column('text') handout!: string | null;
  @Column('datetime') expiresAt!: Date;
  /** When its buyer may ask again, if they had to wait for the provider's limit. */
  @Column('datetime') turnAt!: Date | null;
  /** When Qiang began to close it. From then on its link is not given to the buyer again. */
  @Column('datetime') withdrawnAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}

/** The `handout` of a checkout that was paid, and whose own a restore has taken. */
export const LOST_HANDOUT = '{}';

export const handoutOf = ({ handout }: Checkout) => fromJsonText<Handout>(handout);

/** The checkout as a provider adapter needs it, or `undefined` if the buyer never got a way to pay it. */
export function asStarted(checkout: Checkout | undefined): StartedCheckout | undefined {
  return checkout?.handout ? { ...checkout, ...handoutOf(checkout) } : undefined;
}
