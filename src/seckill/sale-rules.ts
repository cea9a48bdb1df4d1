import { given, invalid, MAX_MONEY, newId, Refusal, type Result, toJsonText } from '../platform';
import { deliveryText, flawInDelivery } from './delivery/delivery-terms';
import { flawInTicketTerms, newTicketTerms } from './raffles/ticket-terms';
import { flawInRoomTerms, setRoomTerms } from './rooms/room-terms';
import type { Audience, Release, Sale } from './sale.entities';
import {
  type AudienceDto,
  type CreateSaleDto,
  type EditSaleDto,
  MAX_RELEASES,
  MAX_UNITS,
  type ReleaseDto,
} from './sales.dto';
import { termsView } from './sales.view';
import { Stock } from './stock';

const DEFAULT_PAYMENT_WINDOW_SECONDS = 900;
const DEFAULT_LIMIT = 1;

export function newSale(id: string, dto: CreateSaleDto, now: Date): Result<Stock> {
  const sale: Sale = {
    id,
    promotionId: null,
    slot: null,
    quotaId: null,
    ...newAudience(dto, now),
    sku: dto.sku,
    title: dto.title,
    price: dto.price,
    listPrice: dto.listPrice ?? null,
    imageUrl: dto.imageUrl ?? null,
    startsAt: dto.startsAt ?? now,
    endsAt: dto.endsAt,
    visibleAt: dto.visibleAt ?? null,
    perUserLimit: dto.perUserLimit ?? DEFAULT_LIMIT,
    followsLimitAt: null,
    highestLimit: dto.perUserLimit ?? DEFAULT_LIMIT,
    paymentWindowSeconds: dto.paymentWindowSeconds ?? DEFAULT_PAYMENT_WINDOW_SECONDS,
    paymentGraceSeconds: dto.paymentGraceSeconds ?? 0,
    // Nobody buys from a raffle, so it has no use for a gate.
    strategy: dto.raffle ? 'database' : (dto.strategy ?? 'redis'),
    ...newTicketTerms(dto, now),
    roomId: dto.waitingRoom ? id : null,
    roomSharedAt: null,
    metadata: toJsonText(dto.metadata),
    delivery: deliveryText(dto.delivery),
    challengedAt: dto.challenge ? now : null,
    pausedAt: null,
    ownPausedAt: null,
    promotionPausedAt: null,
    closedAt: null,
    version: 1,
    taken: 0,
    returned: 0,
    retaken: 0,
    sold: 0,
    removed: 0,
    quietUntil: null,
    editedAt: null,
    stockAt: now,
    createdAt: now,
  };
  const stock = new Stock(
    sale,
    dto.releases.map((release) => newRelease(newId(now), id, release, now)),
  );
  const late = dto.releases.findIndex(({ at }) => at && at >= sale.endsAt);
  if (late >= 0) return invalid(`releases.${late}.at`, 'not_before_end', 'must be before endsAt');
  const flaw = flawInTerms(sale) ?? flawInLine(sale) ?? flawInDelivery(dto.delivery);
  return flaw ?? flawInReleases(stock, 'releases') ?? stock;
}

/** A new sale at other hours, with the terms that this one has now and all its units as the opening stock. */
export function copyOfSale(
  model: Stock,
  id: string,
  hours: Pick<Sale, 'startsAt' | 'endsAt'>,
  now: Date,
): Result<Stock> {
  const { sale } = model;
  const quantity = model.loaded - sale.removed;
  const { visibleAt, ...terms } = termsView(sale);
  const { startsAt, endsAt } = hours;
  const releases = quantity > 0 ? [{ quantity }] : [];
  const copy = newSale(
    id,
    { ...terms, startsAt, endsAt, releases, waitingList: sale.waitingListAt !== null },
    now,
  );
  if (copy instanceof Refusal) return copy;
  const { groupName, earlyGroup, earlySeconds, figuresHiddenAt, roomOpensAt, roomRate, passSeconds } = sale;
  const { followsLimitAt, metadata, delivery } = sale;
  Object.assign(copy.sale, { groupName, earlyGroup, earlySeconds, figuresHiddenAt, visibleAt });
  Object.assign(copy.sale, { roomOpensAt, roomRate, passSeconds, roomId: sale.roomId && id });
  Object.assign(copy.sale, { followsLimitAt, metadata, delivery });
  return copy;
}

export function newAudience(dto: AudienceDto, now: Date): Audience {
  const everyone = { groupName: null, earlyGroup: null, earlySeconds: 0, figuresHiddenAt: null };
  const audience = { ...everyone, roomOpensAt: null, roomRate: null, passSeconds: null };
  if (dto.waitingRoom) setRoomTerms(audience, dto.waitingRoom);
  return editAudience(audience, dto, now);
}

function editAudience(
  audience: Audience,
  { group, earlyAccess, hideFigures }: Pick<EditSaleDto, keyof AudienceDto>,
  now: Date,
): Audience {
  if (group !== undefined) audience.groupName = group;
  if (earlyAccess !== undefined) {
    audience.earlyGroup = earlyAccess?.group ?? null;
    audience.earlySeconds = earlyAccess?.seconds ?? 0;
  }
  if (typeof hideFigures === 'boolean')
    audience.figuresHiddenAt = hideFigures ? (audience.figuresHiddenAt ?? now) : null;
  return audience;
}

export function newRelease(id: string, saleId: string, { quantity, at }: ReleaseDto, now: Date): Release {
  return { saleId, id, quantity, at: at ?? null, soldOutAt: null, deletedAt: null, createdAt: now };
}

export function applyEdit(sale: Sale, edit: EditSaleDto, now: Date): void {
  const { title, price, listPrice, imageUrl, startsAt, endsAt, visibleAt } = edit;
  const { paymentWindowSeconds, paymentGraceSeconds } = edit;
  Object.assign(sale, given({ title, price, listPrice, imageUrl, startsAt, endsAt, visibleAt }));
  Object.assign(sale, given({ paymentWindowSeconds, paymentGraceSeconds }));
  editAudience(sale, edit, now);
  if (edit.perUserLimit) setLimit(sale, edit.perUserLimit);
  if (edit.perUserLimit || edit.followsPromotionLimit === false) sale.followsLimitAt = null;
  if (edit.metadata !== undefined) sale.metadata = toJsonText(edit.metadata);
  if (edit.delivery !== undefined) sale.delivery = deliveryText(edit.delivery);
  if (edit.challenge !== undefined) sale.challengedAt = edit.challenge ? (sale.challengedAt ?? now) : null;
}

function setLimit(sale: Sale, limit: number): void {
  sale.perUserLimit = limit;
  sale.highestLimit = Math.max(sale.highestLimit, limit);
}

/** Gives a sale its promotion's limit, or the default if the promotion has none. */
export function followLimit(sale: Sale, promotionLimit: number | null, now: Date): void {
  sale.followsLimitAt ??= now;
  setLimit(sale, promotionLimit ?? DEFAULT_LIMIT);
}

/** A sale can be paused by itself and by its promotion, and runs again only when both pauses are lifted. */
export function setPause(sale: Sale, pause: 'ownPausedAt' | 'promotionPausedAt', since: Date | null): void {
  sale[pause] = since && (sale[pause] ?? since);
  const pausedAt = sale.ownPausedAt ?? sale.promotionPausedAt;
  sale.pausedAt = pausedAt && (sale.pausedAt ?? pausedAt);
}

export function flawInTerms({ startsAt, endsAt, price, perUserLimit }: Sale): Refusal | undefined {
  if (endsAt <= startsAt) return invalid('endsAt', 'not_after_start', 'must be after startsAt');
  if (price * perUserLimit > MAX_MONEY)
    return invalid('perUserLimit', 'total_too_high', `must keep price × perUserLimit within ${MAX_MONEY}`, {
      maximum: MAX_MONEY,
    });
  return undefined;
}

export const flawInLine = (sale: Sale) => flawInTicketTerms(sale) ?? flawInRoomTerms(sale);

export function flawInReleases(stock: Stock, field: string): Refusal | undefined {
  if (stock.releases.length > MAX_RELEASES)
    return invalid(field, 'too_many_releases', `must keep the sale within ${MAX_RELEASES} releases`, {
      maximum: MAX_RELEASES,
    });
  if (stock.loaded > MAX_UNITS)
    return invalid(field, 'too_many_units', `must keep the sale within ${MAX_UNITS} units`, {
      maximum: MAX_UNITS,
    });
  return undefined;
}
