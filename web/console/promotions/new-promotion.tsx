import { api, LONG_WORK_MS } from '../../common/api';
import { t } from '../../common/language';
import { deliveryField } from '../delivery/delivery-field';
import { Action } from '../forms/action';
import { choice, required } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';
import { rows } from '../forms/rows';
import { ROOM_NAMES, roomRateField, roomWith } from '../rooms/room-terms';
import { audienceFields, checkAudience, withAudience } from '../sales/audience';
import { priceDoubt, titleField } from '../sales/terms';
import { limitField, OFFER_FIELDS, offerOf } from './offers';

const LIMIT_SCOPES = { promotion: t('Once for all slots'), slot: t('Anew in each slot') };
const SLOT_NAMES = ['timeZone', 'from', 'until', 'times', 'minutes'].map(
  (name) => [`slots.${name}`, name] as const,
);

export function NewPromotion() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <Action
      needs="POST promotions"
      label={t('New promotion')}
      tone="primary"
      title={t('New promotion')}
      note={t('Each sale is made once in each slot, with its own stock.')}
      confirm={t('Create')}
      fields={{
        title: titleField(),
        from: required(is.day, { label: t('First day') }),
        until: required(is.day, { label: t('Last day') }),
        times: required(is.timesOfDay, { label: t('Slots start at'), value: ['10:00', '20:00'] }),
        minutes: required(is.integer(1, 7 * 24 * 60), { label: t('Minutes in a slot'), value: 60 }),
        timeZone: required(is.text(40), { label: t('Time zone'), value: timeZone, wide: true }),
        perUserLimit: limitField(1),
        limitPer: choice(['promotion', 'slot'], { label: t('It counts'), labels: LIMIT_SCOPES }),
        ...audienceFields(),
        roomRate: roomRateField(),
        sales: rows(OFFER_FIELDS, { add: t('Add a sale'), least: 1 }),
        delivery: deliveryField(),
      }}
      names={{ ...ROOM_NAMES, ...Object.fromEntries(SLOT_NAMES), slots: 'until', sales: 'until' }}
      check={({ from = '', until, ...others }) => ({
        ...checkAudience(others),
        until: until !== undefined && until < from && t('This is before the first day.'),
      })}
      doubts={({ until, sales, delivery }) => [
        hasPassed(`${until}T23:59:59`) && t('The last day has passed, so nothing will go on sale.'),
        ...new Set(sales.map(({ price }) => priceDoubt({ price, delivery }))),
      ]}
      submit={async ({ timeZone, from, until, times, minutes, sales, roomRate, ...terms }, key) => {
        const body = {
          ...withAudience(terms),
          slots: { timeZone, from, until, times, minutes },
          waitingRoom: roomWith(roomRate),
          sales: sales.map(offerOf),
        };
        const { id } = await api.post('/v1/admin/promotions', { body, key, timeoutMs: LONG_WORK_MS });
        location.hash = `#/promotions/${id}`;
      }}
    />
  );
}
