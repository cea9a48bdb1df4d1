import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { is } from '../forms/kinds';

const RATE = is.integer(1, 100_000);

export const ROOM_NAMES = { waitingRoom: 'roomRate', 'waitingRoom.rate': 'roomRate' };

/** For a new sale or promotion. The room's card has its other terms. */
export const roomRateField = () =>
  optional(RATE, { label: t('Waiting room: calls a second'), hint: t('No waiting room, if left empty') });

export const roomWith = (rate: number | undefined) => (rate === undefined ? undefined : { rate });

/** The sale or promotion that sets a room's terms. */
export interface RoomOwner {
  of: 'sales' | 'promotions';
  subject: { id: string; title: string; waitingRoom: Schemas['WaitingRoomView'] | null };
}

/** Adds a waiting room, or changes it. */
export function RoomTerms({ of, subject }: RoomOwner) {
  const { id, waitingRoom: terms } = subject;
  return (
    <Action
      needs={`PATCH ${of}/{id}`}
      label={terms ? t('Change the rate') : t('Add a waiting room')}
      title={t('The waiting room of “{title}”', { title: titleOf(subject) })}
      note={
        terms ? undefined : t('From then on, only those who are called can buy. A room cannot be removed.')
      }
      confirm={t('Save')}
      fields={{
        rate: required(RATE, { label: t('Calls a second, at most'), value: terms?.rate }),
        passSeconds: required(is.integer(1, 86_400), {
          label: t('Seconds to buy once called'),
          value: terms?.passSeconds ?? 120,
        }),
        opensAt: optional(is.time, {
          label: t('Places can be taken from'),
          value: terms?.opensAt,
          hint: t('As soon as it is visible, if left empty'),
        }),
      }}
      names={{ waitingRoom: 'rate' }}
      submit={({ opensAt = null, ...others }) =>
        api.patch(`/v1/admin/${of}/{id}`, { id, body: { waitingRoom: { ...others, opensAt } } })
      }
    />
  );
}
