import { fromJsonText, present } from '../platform';
import { deliveryTermsOf } from './delivery/delivery-terms';
import { DeliveryTermsView } from './delivery/delivery-terms.view';
import type { Audience, Release, Removal, Sale, SaleStatus, SaleStrategy } from './sale.entities';
import type { Stock } from './stock';

export class EarlyAccessView {
  group!: string;
  /** How long before the start this group may buy. */
  seconds!: number;
}

export class WaitingRoomView {
  /** With none, places can be taken as soon as it is visible. */
  opensAt!: Date | null;
  /** The most people who are called in a second. */
  rate!: number;
  passSeconds!: number;
}

export class AudienceView {
  /** Only a token with this group may buy. */
  group!: string | null;
  earlyAccess!: EarlyAccessView | null;
  hideFigures!: boolean;
  waitingRoom!: WaitingRoomView | null;
}

export class RaffleTermsView {
  closesAt!: Date;
}

export class SaleView extends AudienceView {
  id!: string;
  promotionId!: string | null;
  sku!: string;
  title!: string;
  price!: number;
  listPrice!: number | null;
  imageUrl!: string | null;
  status!: SaleStatus;
  startsAt!: Date;
  endsAt!: Date;
  visibleAt!: Date | null;
  perUserLimit!: number;
  paymentWindowSeconds!: number;
  /** How long past `payBy` an unpaid order keeps its units. */
  paymentGraceSeconds!: number;
  strategy!: SaleStrategy;
  /** Whether a purchase needs a solved challenge. */
  challenge!: boolean;
  raffle!: RaffleTermsView | null;
  waitingList!: boolean;
  /** Of the waiting room whose pass a purchase needs. */
  roomId!: string | null;
  /** The public is shown 0 while anyone is on the waiting list. With `hideFigures` it is shown at most 1, and `null` for the three counts of units. */
  available!: number;
  /** Units that have gone on sale so far, less those that were removed. */
  releasedUnits!: number | null;
  /** Those of them that buyers hold, unpaid and paid. */
  soldUnits!: number | null;
  nextReleaseAt!: Date | null;
  /** Those that come then. Whatever early access has taken of them is left out, so it may be 0. */
  nextReleaseUnits!: number | null;
  delivery!: DeliveryTermsView | null;
  metadata!: Record<string, string> | null;
  createdAt!: Date;
  /** For counting down by the server's clock. */
  serverTime!: Date;
}

export class ReleaseView {
  id!: string;
  saleId!: string;
  quantity!: number;
  at!: Date;
  /** It was given no time, and moves with the sale's start. */
  followsStart!: boolean;
}

export class RemovalView {
  id!: string;
  saleId!: string;
  quantity!: number;
  createdAt!: Date;
}

/** `released = reserved + sold + removed + available`. */
export class StockView {
  loaded!: number;
  /** A release that falls due after the sale has ended or was closed never counts. */
  released!: number;
  /** Awaiting payment. */
  reserved!: number;
  sold!: number;
  removed!: number;
  available!: number;
}

export class TicketCountsView {
  /** Those that were withdrawn before a raffle's close do not count. */
  total!: number;
  /** They have yet to get their turn. */
  waiting!: number;
  offered!: number;
}

export class SaleWarningView {
  /** The provider is likely to refuse a checkout for one unit. */
  code!: 'below_provider_minimum';
  provider!: string;
  minimum!: number;
}

export class AdminSaleView extends SaleView {
  /** Whether `perUserLimit` changes with its promotion's. */
  followsPromotionLimit!: boolean;
  /** Whether its waiting room is its promotion's, and is changed there. */
  sharesRoom!: boolean;
  /** It is paused while either `ownPausedAt` or `promotionPausedAt` is set. */
  pausedAt!: Date | null;
  ownPausedAt!: Date | null;
  promotionPausedAt!: Date | null;
  closedAt!: Date | null;
  releases!: ReleaseView[];
  stock!: StockView;
  tickets!: TicketCountsView;
  warnings!: SaleWarningView[];
}

/** The sale as it was set up. An import stores its JSON, so these fields keep their order. */
export function termsView(sale: Sale) {
  const { sku, title, price, listPrice, imageUrl, startsAt, endsAt, visibleAt, perUserLimit } = sale;
  const { paymentWindowSeconds, paymentGraceSeconds, strategy, challengedAt } = sale;
  const offer = { sku, title, price, listPrice, imageUrl, startsAt, endsAt, visibleAt, perUserLimit };
  return { ...offer, paymentWindowSeconds, paymentGraceSeconds, strategy, challenge: challengedAt !== null };
}

export function audienceView(audience: Audience): AudienceView {
  const { groupName, earlyGroup, earlySeconds, figuresHiddenAt } = audience;
  const earlyAccess = earlyGroup === null ? null : { group: earlyGroup, seconds: earlySeconds };
  const { roomOpensAt: opensAt, roomRate: rate, passSeconds } = audience;
  const waitingRoom = rate === null ? null : { opensAt, rate, passSeconds: present(passSeconds) };
  return { group: groupName, earlyAccess, hideFigures: figuresHiddenAt !== null, waitingRoom };
}

export function saleView(stock: Stock, now: Date): SaleView {
  const view = viewWithFigures(stock, now);
  if (view.waitingList && stock.isWaitedFor(now.getTime())) view.available = 0;
  if (!view.hideFigures) return view;
  const available = Math.min(view.available, 1);
  return { ...view, available, releasedUnits: null, soldUnits: null, nextReleaseUnits: null };
}

function viewWithFigures(stock: Stock, now: Date): SaleView {
  const { sale } = stock;
  const nextReleaseAt = stock.nextReleaseAt(now.getTime());
  return {
    id: sale.id,
    promotionId: sale.promotionId,
    ...termsView(sale),
    ...audienceView(sale),
    raffle: sale.raffleClosesAt && { closesAt: sale.raffleClosesAt },
    waitingList: sale.waitingListAt !== null,
    roomId: sale.roomId,
    status: stock.status(now.getTime()),
    available: stock.available(now.getTime()),
    releasedUnits: stock.released(now.getTime()) - sale.removed,
    soldUnits: sale.taken - sale.returned,
    nextReleaseAt,
    nextReleaseUnits: nextReleaseAt && stock.unitsComingAt(nextReleaseAt, now.getTime()),
    delivery: deliveryTermsOf(sale),
    metadata: fromJsonText(sale.metadata),
    createdAt: sale.createdAt,
    serverTime: now,
  };
}

export function releaseView(stock: Stock, release: Release): ReleaseView {
  const { id, saleId, quantity, at } = release;
  return { id, saleId, quantity, at: stock.timeOf(release), followsStart: at === null };
}

export function removalView({ id, saleId, quantity, createdAt }: Removal): RemovalView {
  return { id, saleId, quantity, createdAt };
}

export function adminSaleView(
  stock: Stock,
  paidUnits: number,
  now: Date,
  warnings: SaleWarningView[],
): AdminSaleView {
  const view = viewWithFigures(stock, now);
  const { followsLimitAt, pausedAt, ownPausedAt, promotionPausedAt, closedAt } = stock.sale;
  const { taken, returned, removed, ticketCount, waitingCount, offerCount } = stock.sale;
  const sold = stock.sale.sold + paidUnits;
  return {
    ...view,
    warnings,
    followsPromotionLimit: followsLimitAt !== null,
    sharesRoom: stock.sale.roomSharedAt !== null,
    pausedAt,
    ownPausedAt,
    promotionPausedAt,
    closedAt,
    releases: stock.releases
      .map((release) => releaseView(stock, release))
      .sort((a, b) => a.at.getTime() - b.at.getTime()),
    stock: {
      loaded: stock.loaded,
      released: stock.released(now.getTime()),
      reserved: taken - returned - sold,
      sold,
      removed,
      available: view.available,
    },
    tickets: { total: ticketCount, waiting: waitingCount, offered: offerCount },
  };
}
