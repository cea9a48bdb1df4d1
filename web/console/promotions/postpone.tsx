import { useMemo } from 'preact/hooks';
import { api, LONG_WORK_MS } from '../../common/api';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { choice, required } from '../forms/fields';
import { is } from '../forms/kinds';
import type { Sale } from '../sales/sale-list';
import { clockOf } from './clock';
import { periodsOf } from './periods';
import type { Promotion } from './promotion-actions';

const earlierDoubt = (startsAt: string, before: string) =>
  startsAt < before && t('The new start is earlier than the present one.');

export function PostponeSale({ sale }: { sale: Sale }) {
  return (
    <Action
      needs="POST sales/{id}/postpone"
      label={t('Postpone')}
      title={t('Postpone “{title}”', { title: titleOf(sale) })}
      note={t(
        'The end, releases, early access, raffle and waiting room move along. People keep their places.',
      )}
      fields={{
        startsAt: required(is.futureTime, { label: t('New start'), value: sale.startsAt, wide: true }),
      }}
      doubts={({ startsAt }) => [earlierDoubt(startsAt, sale.startsAt)]}
      submit={(body) => api.post('/v1/admin/sales/{id}/postpone', { id: sale.id, body })}
    />
  );
}

export function PostponePromotion({ promotion }: { promotion: Promotion }) {
  const periods = periodsOf(promotion);
  const coming = periods.slice(periods.findLastIndex(({ hasBegun }) => hasBegun) + 1);
  const starts = [...new Set(coming.map(({ startsAt }) => startsAt))];
  const clock = clockOf(promotion);
  const labels = useMemo(
    () => Object.fromEntries(starts.map((start) => [start, clock.full(start)])),
    [starts.join()],
  );
  const [first] = starts;
  if (first === undefined) return null;
  return (
    <Action
      needs="POST promotions/{id}/postpone"
      label={t('Postpone')}
      title={t('Postpone “{title}”', { title: titleOf(promotion) })}
      note={t(
        'The end, releases, early access, raffle and waiting room move along. People keep their places.',
      )}
      fields={{
        from: choice(starts, {
          label: t('Move everything from'),
          hint: t('What is earlier, or has begun, stays'),
          labels,
        }),
        startsAt: required(
          { ...is.futureTime, ...clock.kind },
          { label: t('New start'), value: first, hint: clock.note },
        ),
      }}
      doubts={({ from = first, startsAt }) => [earlierDoubt(startsAt, from)]}
      submit={(body, key) =>
        api.post('/v1/admin/promotions/{id}/postpone', {
          id: promotion.id,
          body,
          key,
          timeoutMs: LONG_WORK_MS,
        })
      }
    />
  );
}
