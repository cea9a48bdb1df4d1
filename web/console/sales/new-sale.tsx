import { api } from '../../common/api';
import { useNow } from '../../common/hooks';
import { t } from '../../common/language';
import { deliveryField } from '../delivery/delivery-field';
import { Action } from '../forms/action';
import { required } from '../forms/fields';
import { is } from '../forms/kinds';
import { rows } from '../forms/rows';
import { ROOM_NAMES, roomRateField, roomWith } from '../rooms/room-terms';
import { audienceFields, checkAudience, withAudience } from './audience';
import { checkWindow, priceDoubt, releaseMistake, termFields, titleField, waitingListField } from './terms';

const MINUTE_MS = 60_000;

export function NewSale() {
  const endsAt = new Date(useNow(MINUTE_MS) + 60 * MINUTE_MS).toISOString();
  const release = {
    quantity: required(is.units, { label: t('More units') }),
    at: required(is.futureTime, { label: t('Time') }),
  };
  return (
    <Action
      needs="POST sales"
      label={t('New sale')}
      tone="primary"
      title={t('New sale')}
      confirm={t('Create')}
      fields={{
        title: titleField(),
        sku: required(is.code, { label: 'SKU' }),
        quantity: required(is.units, { label: t('Units'), hint: t('On sale from the start') }),
        ...termFields({ endsAt, perUserLimit: 1, paymentWindowSeconds: 900, paymentGraceSeconds: 0 }),
        ...audienceFields(),
        roomRate: roomRateField(),
        waitingList: waitingListField(),
        releases: rows(release, { add: t('Add a timed release'), first: 1 }),
        delivery: deliveryField(),
      }}
      names={{ ...ROOM_NAMES, releases: 'quantity' }}
      check={({ startsAt, endsAt, releases = [], ...others }) => ({
        ...checkAudience(others),
        ...checkWindow({ startsAt, endsAt }),
        ...Object.fromEntries(
          releases.map(({ at }, index) => [`releases.${index + 1}.at`, releaseMistake(at, startsAt, endsAt)]),
        ),
      })}
      doubts={(values) => [priceDoubt(values)]}
      submit={async ({ quantity, releases, roomRate, ...terms }, key) => {
        const body = {
          ...withAudience(terms),
          waitingRoom: roomWith(roomRate),
          releases: [{ quantity }, ...releases],
        };
        location.hash = `#/sales/${(await api.post('/v1/admin/sales', { body, key })).id}`;
      }}
    />
  );
}
