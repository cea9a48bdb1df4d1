import { isAdmittedBefore } from '../gate';
import { type Code, MAX_MONEY } from '../platform';
import type { Buyer, LockedStock, Sale, Stock } from '../seckill';
import type { PurchaseRequest, PurchaseEntry } from './purchase-entry';

export const SHUT = { scheduled: 'not_started', ended: 'ended', paused: 'paused' } as const;

/** For each user and sale. Both are far above what a shopper does, and keep a script from filling the disk. */
export const MAX_LAPSED_ORDERS = 20;
export const MAX_BOUND_KEYS = 250;

/** What the rules need to know of a buyer who asks for some units. */
export interface Standing {
  hasOpenPurchase: boolean;
  hasLapsedTooOften: boolean;
  paidUnits: number;
  isWithinQuota: boolean;
}

export function standingOf(stock: LockedStock, units: Buyer & { quantity: number }): Standing {
  const holding = stock.holdingOf(units);
  return {
    hasOpenPurchase: Boolean(holding?.openPurchaseId),
    hasLapsedTooOften: (holding?.lapsedOrders ?? 0) >= MAX_LAPSED_ORDERS,
    paidUnits: holding?.paidUnits ?? 0,
    isWithinQuota: stock.isWithinQuota(units),
  };
}

/** Whoever the gate admitted before an edit keeps their price, and their place if it now asks for a group or a key. */
export function keepsOldTerms(entry: PurchaseEntry, { version, editedAt }: Sale): boolean {
  return (entry.grant?.version ?? version) < version && (!editedAt || isAdmittedBefore(entry, editedAt));
}

/** The same rules, in the same order, as `purchase.lua`, which never meets a raffle. */
export function brokenRule(
  entry: PurchaseEntry,
  { stock, standing, unitPrice, atMs }: { stock: Stock; standing: Standing; unitPrice: number; atMs: number },
): Code | undefined {
  const [{ ask, key }, { sale }] = [entry, stock];
  const isEditedSince = keepsOldTerms(entry, sale);
  const status = stock.status(atMs, ask.groups);
  if (!isWithin(ask.quantity, 1, MAX_MONEY) || !isWithin(unitPrice, 0, MAX_MONEY)) return 'invalid_state';
  if (sale.raffleClosesAt) return stock.isVisible(atMs) ? 'raffle_only' : 'not_found';
  if (standing.hasOpenPurchase) return 'purchase_in_progress';
  if (!stock.isVisible(atMs)) return 'not_found';
  if (sale.roomId && ask.room !== sale.roomId) return 'pass_required';
  if (!isEligible(ask, sale.groupName) && !isEditedSince) return 'not_eligible';
  if (status !== 'open') return SHUT[status];
  if ((ask.expectedPrice ?? unitPrice) !== unitPrice) return 'price_changed';
  const terms = { price: unitPrice, perUserLimit: sale.perUserLimit, hasDelivery: sale.delivery !== null };
  if (lacksKey(terms, key) && !isEditedSince) return 'idempotency_key_required';
  if (standing.hasLapsedTooOften) return 'too_many_attempts';
  if (ask.quantity + standing.paidUnits > sale.perUserLimit) return 'limit_reached';
  if (ask.quantity > stock.available(atMs) || sale.waitingCount > 0) return 'sold_out';
  if (sale.challengedAt && !ask.proved && !isAdmittedBefore(entry, sale.challengedAt))
    return 'challenge_required';
  return standing.isWithinQuota ? undefined : 'limit_reached';
}

export function isEligible({ groups }: Pick<PurchaseRequest, 'groups'>, group: string | null): boolean {
  return group === null || groups?.includes(group) === true;
}

/** Nothing can be charged for such an order. */
export const isPaidAtOnce = (price: number, hasDelivery = false) => price === 0 && !hasDelivery;

export type KeyTerms = Pick<Sale, 'price' | 'perUserLimit'> & { hasDelivery?: boolean };

/** An order that is paid at once is never open, so only a key or a limit of 1 tells a repeat from a second purchase. */
export function lacksKey({ price, perUserLimit, hasDelivery }: KeyTerms, key: string | undefined): boolean {
  return isPaidAtOnce(price, hasDelivery) && perUserLimit > 1 && key === undefined;
}

function isWithin(value: number, min: number, max: number): boolean {
  return Number.isInteger(value) && value >= min && value <= max;
}
