import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { deliveryField } from '../delivery/delivery-field';
import { Action } from '../forms/action';
import { checkbox, optional } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';
import { audienceFields, checkAudience, withAudience } from './audience';
import type { Sale } from './sale-list';
import { checkWindow, isUnchanged, priceDoubt, termFields, titleField, waitingListField } from './terms';

export function EditSale({ sale }: { sale: Sale }) {
  return (
    <Action
      needs="PATCH sales/{id}"
      label={t('Edit')}
      title={t('Edit “{title}”', { title: titleOf(sale) })}
      confirm={t('Save')}
      fields={{
        title: titleField(sale.title),
        ...termFields(sale),
        ...(sale.promotionId !== null && { perUserLimit: ownLimitField(sale) }),
        ...audienceFields(sale),
        ...(!sale.raffle && !sale.roomId && { waitingList: waitingListField(sale.waitingList) }),
        challenge: checkbox({ label: t('Buyers must solve a challenge'), value: sale.challenge }),
        delivery: deliveryField(sale.delivery),
      }}
      check={(values) => ({ ...checkWindow(values), ...checkAudience(values) })}
      doubts={(values) => {
        const isRepriced = values.price !== sale.price || (values.listPrice ?? null) !== sale.listPrice;
        return [isRepriced && priceDoubt(values), ...windowDoubts(sale, values)];
      }}
      submit={({ perUserLimit, ...values }) => {
        const limit = {
          perUserLimit: perUserLimit ?? sale.perUserLimit,
          followsPromotionLimit: !perUserLimit,
        };
        const body = changesTo(sale, { ...withAudience(values), ...limit });
        return api.patch('/v1/admin/sales/{id}', { id: sale.id, body });
      }}
    />
  );
}

const ownLimitField = ({ followsPromotionLimit, perUserLimit }: Sale) =>
  optional(is.units, {
    label: t('Limit per user'),
    value: followsPromotionLimit ? null : perUserLimit,
    hint: t('If left empty, it follows the promotion’s'),
  });

/** Only what the operator changed is sent, so that the form undoes nobody else's edit. */
function changesTo(sale: Sale, values: Schemas['EditSaleDto']): Schemas['EditSaleDto'] {
  const entries = Object.entries(values).map(([name, value]) => [name as keyof Sale, value ?? null] as const);
  return Object.fromEntries(entries.filter(([name, value]) => !isUnchanged(value, sale[name])));
}

function windowDoubts(
  sale: Sale,
  { startsAt = sale.startsAt, endsAt }: { startsAt?: string; endsAt: string },
) {
  const timed = sale.releases.filter(({ followsStart }) => !followsStart);
  const unitsOf = (isAmong: (at: string) => boolean) =>
    timed.reduce((sum, { at, quantity }) => sum + (isAmong(at) ? quantity : 0), 0);
  const early = unitsOf((at) => at > sale.startsAt && at <= startsAt);
  const late = unitsOf((at) => at < sale.endsAt && at >= endsAt);
  const opensEmpty = startsAt < sale.startsAt && unitsOf((at) => at > startsAt) === sale.stock.loaded;
  const hasEnded = sale.status === 'ended';
  return [
    early > 0 &&
      t('Timed releases of {units} units are before the new start, and will all open with it.', {
        units: count(early),
      }),
    late > 0 &&
      t('Timed releases of {units} units are after the new end, and will not go on sale.', {
        units: count(late),
      }),
    opensEmpty && t('Every release is timed for after the new start, so the sale opens with no stock.'),
    !hasEnded && hasPassed(endsAt) && t('The new end has passed, so the sale ends at once.'),
    hasEnded && !hasPassed(endsAt) && t('This sale has ended. The new end opens it again.'),
  ];
}
