import { t } from '../../common/language';
import { addressOf } from '../address';
import { type Field, optional } from './fields';
import { type Check, useForm } from './form';
import { is } from './kinds';

/** The parameters in a page's address. */
export type Search = Partial<Record<string, string>>;

type SearchFields = Record<string, Field<string | undefined>>;

/** Keeps the filters in the address, so that a search can be shared and gone back to. */
export function Filters<F extends SearchFields>(props: { page: string; fields: F; check?: Check<F> }) {
  const form = useForm(props.fields, props.check);
  const submit = (event: Event) => {
    event.preventDefault();
    const values = form.read();
    if (values) location.hash = addressOf(props.page, values);
  };
  return (
    <form {...form.props} class="filters" role="search" aria-label={t('Find')} onSubmit={submit}>
      {form.fields}
      <button>{t('Find')}</button>
    </form>
  );
}

export function periodFields({ from, to }: Search = {}) {
  const given = (instant?: string) => (instant && !Number.isNaN(Date.parse(instant)) ? instant : undefined);
  return {
    from: optional(is.anyTime, { label: t('From'), value: given(from) }),
    to: optional(is.anyTime, { label: t('Until'), value: given(to) }),
  };
}

export function saleFields({ saleId, promotionId }: Search) {
  return {
    saleId: optional(is.id, { label: t('Sale id'), value: saleId }),
    promotionId: optional(is.id, { label: t('Promotion id'), value: promotionId }),
  };
}

export const checkPeriod = ({ from = '', to }: { from?: string; to?: string }) => ({
  to: to !== undefined && to <= from && t('This must be after From.'),
});
