import { Column, Entity, PrimaryColumn } from 'typeorm';

export const SALE_STRATEGIES = ['redis', 'database'] as const;
export const SALE_STATUSES = ['scheduled', 'open', 'paused', 'ended'] as const;

export type SaleStrategy = (typeof SALE_STRATEGIES)[number];
export type SaleStatus = (typeof SALE_STATUSES)[number];

/** Who may buy and when, and what the public is shown. A promotion's is copied to each of its sales. */
export class Audience {
  /** Only a token with this group may buy. */
  @Column('varbinary') groupName!: string | null;
  /** This group may buy the opening stock `earlySeconds` before the start. */
  @Column('varbinary') earlyGroup!: string | null;
  @Column('int') earlySeconds!: number;
  @Column('datetime') figuresHiddenAt!: Date | null;
  /** The terms of its waiting room, if it has one. */
  @Column('datetime') roomOpensAt!: Date | null;
  @Column('int') roomRate!: number | null;
  @Column('int') passSeconds!: number | null;
}

@Entity('sales')
export class Sale extends Audience {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') promotionId!: string | null;
  /** The number of its slot in its promotion. It has none once that slot is removed. */
  @Column('int') slot!: number | null;
  @Column('varchar') quotaId!: string | null;
  @Column('varbinary') sku!: string;
  @Column('varchar') title!: string;
  @Column('bigint') price!: number;
  @Column('bigint') listPrice!: number | null;
  @Column('varchar') imageUrl!: string | null;
  @Column('datetime') startsAt!: Date;
  @Column('datetime') endsAt!: Date;
  @Column('datetime') visibleAt!: Date | null;
  /** The limit in force, whether it is the sale's own or follows its promotion's. */
  @Column('int') perUserLimit!: number;
  /** Since when `perUserLimit` follows the promotion's. */
  @Column('datetime') followsLimitAt!: Date | null;
  /** The highest `perUserLimit` that it ever had, which the audit holds every user to. */
  @Column('int') highestLimit!: number;
  @Column('int') paymentWindowSeconds!: number;
  @Column('int') paymentGraceSeconds!: number;
  @Column('varchar') strategy!: SaleStrategy;
  @Column('text') metadata!: string | null;
  /** Its `DeliveryTermsView`, as JSON. */
  @Column('text') delivery!: string | null;
  /** Since when a purchase needs a solved challenge. */
  @Column('datetime') challengedAt!: Date | null;
  /** Set while either of the next two is. Purchases look only at this. */
  @Column('datetime') pausedAt!: Date | null;
  @Column('datetime') ownPausedAt!: Date | null;
  @Column('datetime') promotionPausedAt!: Date | null;
  @Column('datetime') closedAt!: Date | null;
  /** Counts the operators' changes. */
  @Column('int') version!: number;
  /** Of the last one. */
  @Column('datetime') editedAt!: Date | null;
  /** Units ever reserved. */
  @Column('bigint') taken!: number;
  /** Units given back, less those that were retaken. */
  @Column('bigint') returned!: number;
  /** Units ever taken again by expired orders that had been paid in time. */
  @Column('bigint') retaken!: number;
  /** Added to the sale's `PaidUnits`, it gives the units that are paid for and not restocked. It may be negative. */
  @Column('bigint') sold!: number;
  @Column('bigint') removed!: number;
  /** No purchase wins before then, because a process may still believe that none can. */
  @Column('datetime') quietUntil!: Date | null;

  /** When a raffle stops taking tickets. */
  @Column('datetime') raffleClosesAt!: Date | null;
  /** From `sealed` on, no ticket joins or leaves its list, whatever any clock says. */
  @Column('varchar') rafflePhase!: 'open' | 'sealed' | 'drawn' | null;
  /** Since when it has a waiting list. */
  @Column('datetime') waitingListAt!: Date | null;
  /** Of its raffle's list, or of its waiting list. */
  @Column('int') ticketCount!: number;
  /** How many of those have yet to get their turn. */
  @Column('int') waitingCount!: number;
  @Column('int') offerCount!: number;
  /** The last rank that has had its turn. */
  @Column('int') reachedRank!: number;
  @Column('datetime') lastOfferAt!: Date | null;

  /** Only those whom this waiting room has called may buy. It is the id of the room's first sale, and never changes. */
  @Column('varchar') roomId!: string | null;
  /** Since when that room is its promotion's. */
  @Column('datetime') roomSharedAt!: Date | null;

  /** The latest time by which stock was counted. It never goes back, so a sold release stays released. */
  @Column('datetime') stockAt!: Date;
  @Column('datetime') createdAt!: Date;
}

@Entity('releases')
export class Release {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('bigint') quantity!: number;
  /** With none, it opens with the sale and follows the start if that is moved. */
  @Column('datetime') at!: Date | null;
  /** When the last available unit first went, after this release had opened. */
  @Column('datetime') soldOutAt!: Date | null;
  @Column('datetime') deletedAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}

@Entity('removals')
export class Removal {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('bigint') quantity!: number;
  /** Those of them that left a release before it opened, and so are not in the sale's `removed`. */
  @Column('bigint') unreleased!: number;
  @Column('datetime') createdAt!: Date;
}

/** What one user holds in one sale. The row stays once it is made. */
@Entity('holdings')
export class Holding {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varbinary') userId!: string;
  /** Of the purchases that are closed. */
  @Column('int') paidUnits!: number;
  /**
   * The user's last purchase, until its units come back or, if it was paid, until the user asks again or some
   * are restocked. No other is made meanwhile, so the limit need only count `paidUnits`.
   */
  @Column('varchar') openPurchaseId!: string | null;
  /** How many of the user's orders were cancelled or expired. */
  @Column('int') lapsedOrders!: number;
  /** How many keys were bound to a purchase that another request had made. */
  @Column('int') boundKeys!: number;
}

/** Part of the count of a sale's paid units. It is apart from the sale's row, and in several, so that payers never queue. */
@Entity('paid_units')
export class PaidUnits {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('tinyint') slot!: number;
  @Column('bigint') units!: number;
}

/** An `Idempotency-Key` that a user bought with, or was answered with an open purchase for. */
@Entity('purchase_keys')
export class PurchaseKey {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varbinary') userId!: string;
  @PrimaryColumn('varbinary') digest!: string;
  @Column('varbinary') fingerprint!: string;
  @Column('varchar') purchaseId!: string;
}

export type KeyName = Pick<PurchaseKey, 'saleId' | 'userId' | 'digest'>;
