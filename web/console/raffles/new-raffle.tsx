import { api } from '../../common/api';
import { MISTAKES } from '../../common/explain';
import { useNow } from '../../common/hooks';
import { t } from '../../common/language';
import { deliveryField } from '../delivery/delivery-field';
import { Action } from '../forms/action';
import { required } from '../forms/fields';
import { is } from '../forms/kinds';
import { audienceFields, checkAudience, withAudience } from '../sales/audience';
import { checkWindow, priceDoubt, termFields, titleField } from '../sales/terms';

const HOUR_MS = 3_600_000;

export function NewRaffle() {
  const now = useNow(60_000);
  const inHours = (hours: number) => new Date(now + hours * HOUR_MS).toISOString();
  const { perUserLimit, ...terms } = termFields({
    endsAt: inHours(24),
    paymentWindowSeconds: 3_600,
    paymentGraceSeconds: 0,
  });
  return (
    <Action
      needs="POST sales"
      label={t('New raffle')}
      title={t('New raffle')}
      note={t('It takes tickets from its start to its close, draws, and makes offers until its end.')}
      confirm={t('Create')}
      fields={{
        title: titleField(),
        sku: required(is.code, { label: 'SKU' }),
        quantity: required(is.units, { label: t('Units') }),
        closesAt: required(is.futureTime, { label: t('Tickets close'), value: inHours(1) }),
        ...terms,
        ...audienceFields(),
        delivery: deliveryField(),
      }}
      check={(values) => ({ ...checkWindow(values), ...checkClose(values), ...checkAudience(values) })}
      doubts={(values) => [priceDoubt(values)]}
      submit={async ({ quantity, closesAt, ...others }, key) => {
        const body = { ...withAudience(others), raffle: { closesAt }, releases: [{ quantity }] };
        location.hash = `#/sales/${(await api.post('/v1/admin/sales', { body, key })).id}`;
      }}
    />
  );
}

const checkClose = ({
  startsAt = '',
  closesAt,
  endsAt,
}: Partial<Record<'startsAt' | 'closesAt' | 'endsAt', string>>) => ({
  closesAt:
    closesAt !== undefined &&
    (closesAt <= startsAt
      ? MISTAKES.not_after_start()
      : endsAt !== undefined && closesAt >= endsAt && MISTAKES.not_before_end()),
});
