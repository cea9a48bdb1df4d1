import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { t } from '../../common/language';
import { deliveryField } from '../delivery/delivery-field';
import { Action } from '../forms/action';
import { choice, optional, required, type ValuesOf } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';
import { rows } from '../forms/rows';
import { ROOM_NAMES, roomRateField, roomWith } from '../rooms/room-terms';
import { audienceFields, checkAudience, withAudience } from '../sales/audience';
import { checkWindow, priceDoubt, titleField } from '../sales/terms';
import { clockOf } from './clock';
import { limitField, OFFER_FIELDS, offerOf } from './offers';

const LIMIT_SCOPES = { promotion: t('Once for all slots'), slot: t('Anew in each slot') };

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
        timeZone: required(is.timeZone, { label: t('Time zone'), value: timeZone, wide: true }),
        perUserLimit: limitField(1),
        limitPer: choice(['promotion', 'slot'], { label: t('It counts'), labels: LIMIT_SCOPES }),
        ...lastFields(),
      }}
      names={{ ...ROOM_NAMES, slots: 'until', sales: 'until' }}
      check={({ from = '', until, ...others }) => ({
        ...checkAudience(others),
        until: until !== undefined && until < from && t('This is before the first day.'),
      })}
      doubts={(values) => [slotsDoubt(values), ...priceDoubts(values)]}
      submit={({ timeZone, from, until, times, minutes, ...terms }, key) =>
        create({ ...bodyOf(terms), slots: { timeZone, from, until, times, minutes } }, key)
      }
    />
  );
}

function slotsDoubt({ timeZone, from, until, times }: Omit<Schemas['SlotsDto'], 'minutes'>): string | false {
  const { kind, full } = clockOf({ timeZone });
  const [first, last] = [`${from}T${times.toSorted()[0]}`, `${until}T23:59`].map((text) => kind.parse(text));
  if (typeof last === 'string' && hasPassed(last))
    return t('The last day has passed, so nothing will go on sale.');
  return (
    typeof first === 'string' &&
    hasPassed(first) &&
    t('The first slot’s start, {time}, has passed. A slot that is under way opens at once.', {
      time: full(first),
    })
  );
}

export function NewPromotionWithoutSlots() {
  return (
    <Action
      needs="POST promotions"
      label={t('New, without slots')}
      title={t('New promotion without slots')}
      note={t('Its sales run once, at the same time. Each can be edited afterwards.')}
      confirm={t('Create')}
      fields={{
        title: titleField(),
        startsAt: optional(is.time, { label: t('Starts'), hint: t('Now, if left empty') }),
        endsAt: required(is.futureTime, { label: t('Ends') }),
        perUserLimit: limitField(1),
        ...lastFields(),
      }}
      names={{ ...ROOM_NAMES, 'sales.0.endsAt': 'endsAt' }}
      check={(values) => ({ ...checkWindow(values), ...checkAudience(values) })}
      doubts={priceDoubts}
      submit={({ startsAt, endsAt, ...terms }, key) => {
        const body = bodyOf(terms);
        return create({ ...body, sales: body.sales.map((sale) => ({ ...sale, startsAt, endsAt })) }, key);
      }}
    />
  );
}

const lastFields = () => ({
  ...audienceFields(),
  roomRate: roomRateField(),
  sales: rows(OFFER_FIELDS, { add: t('Add a sale'), least: 1 }),
  delivery: deliveryField(),
});

type Terms = ValuesOf<ReturnType<typeof lastFields>> & { title: string };

const priceDoubts = ({ sales, delivery }: Terms) => [
  ...new Set(sales.map(({ price }) => priceDoubt({ price, delivery }))),
];

function bodyOf({ sales, roomRate, ...terms }: Terms) {
  return { ...withAudience(terms), waitingRoom: roomWith(roomRate), sales: sales.map(offerOf) };
}

async function create(body: Schemas['CreatePromotionDto'], key: string): Promise<void> {
  const { id } = await api.post('/v1/admin/promotions', { body, key, timeoutMs: LONG_WORK_MS });
  location.hash = `#/promotions/${id}`;
}
