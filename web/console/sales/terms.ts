import { MISTAKES } from '../../common/explain';
import { money } from '../../common/format';
import { t } from '../../common/language';
import { checkbox, optional, required } from '../forms/fields';
import { is } from '../forms/kinds';
import type { Sale } from './sale-list';

export const YEAR_SECONDS = 366 * 86_400;

/** The fields that a new sale and an edit have in common. */
export function termFields(sale: Partial<Sale>) {
  return {
    price: required(is.price, { label: t('Price'), value: sale.price }),
    listPrice: optional(is.money, { label: t('List price'), value: sale.listPrice }),
    startsAt: sale.id
      ? required(is.time, { label: t('Starts'), value: sale.startsAt })
      : optional(is.time, { label: t('Starts'), hint: t('Now, if left empty') }),
    endsAt: required(sale.id ? is.anyTime : is.futureTime, { label: t('Ends'), value: sale.endsAt }),
    perUserLimit: required(is.units, { label: t('Limit per user'), value: sale.perUserLimit }),
    paymentWindowSeconds: required(is.integer(1, YEAR_SECONDS), {
      label: t('Seconds to pay'),
      value: sale.paymentWindowSeconds,
    }),
    paymentGraceSeconds: required(is.integer(0, YEAR_SECONDS), {
      label: t('Seconds of grace'),
      value: sale.paymentGraceSeconds,
      hint: t('Units are held this much longer, for slow payment callbacks'),
    }),
  };
}

const withoutNulls = (value: unknown) => JSON.stringify(value, (_, each: unknown) => each ?? undefined);

/** The API shows as `null` what a form leaves out. */
export const isUnchanged = (entered: unknown, shown: unknown) =>
  withoutNulls(entered) === withoutNulls(shown);

export const titleField = (value?: string) => required(is.title, { label: t('Title'), value, wide: true });

export const checkWindow = ({ startsAt = '', endsAt }: { startsAt?: string; endsAt?: string }) => ({
  endsAt: endsAt !== undefined && endsAt <= startsAt && MISTAKES.not_after_start(),
});

export function priceDoubt({
  price,
  listPrice = price,
  delivery,
}: {
  price: number;
  listPrice?: number;
  delivery?: object | null;
}): string | false {
  if (price === 0 && delivery) return t('A price of 0 gives the units away: buyers pay only for delivery.');
  if (price === 0) return t('A price of 0 gives the units away: each order is paid at once.');
  const values = { listPrice: money(listPrice), price: money(price) };
  return listPrice < price && t('The list price, {listPrice}, is below the price, {price}.', values);
}

export const releaseMistake = (at: string | undefined, startsAt = '', endsAt?: string) =>
  at !== undefined &&
  (at < startsAt
    ? t('This is before the start of the sale.')
    : endsAt !== undefined && at >= endsAt && MISTAKES.not_before_end());

export const waitingListField = (value = false) =>
  checkbox({ label: t('Keep a waiting list once it is sold out'), value });
