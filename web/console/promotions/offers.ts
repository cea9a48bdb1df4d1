import { t } from '../../common/language';
import { optional, required, type ValuesOf } from '../forms/fields';
import { is } from '../forms/kinds';

/** What a promotion's form asks of each sale. Its other terms can be edited on its own page. */
export const OFFER_FIELDS = {
  sku: required(is.code, { label: 'SKU' }),
  title: required(is.title, { label: t('Name') }),
  price: required(is.price, { label: t('Price') }),
  quantity: required(is.units, { label: t('Units') }),
};

export const limitField = (value?: number | null) =>
  optional(is.units, {
    label: t('Limit per user'),
    value,
    hint: t('Over all its sales. If left empty, a sale with no limit of its own allows 1'),
  });

export function offerOf<Values extends ValuesOf<typeof OFFER_FIELDS>>({ quantity, ...terms }: Values) {
  return { ...terms, releases: [{ quantity }] };
}
