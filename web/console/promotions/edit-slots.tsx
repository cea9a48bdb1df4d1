import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { count } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { checkbox, drawAll, type Field, type Fields, readAll, required } from '../forms/fields';
import { rows } from '../forms/rows';
import { type Clock, clockOf } from './clock';
import { type Period, periodsOf } from './periods';
import type { Promotion } from './promotion-actions';

interface EnteredSlot {
  slot: Period;
  startsAt?: string;
  endsAt?: string;
  remove?: boolean;
}

export function EditSlots({ promotion }: { promotion: Promotion }) {
  const clock = clockOf(promotion);
  const hours = {
    startsAt: required(clock.kind, { label: t('Starts') }),
    endsAt: required(clock.kind, { label: t('Ends') }),
  };
  /** The API blames a slot by its place among those that were sent, which is known only then. */
  const names: Record<string, string> = {};
  return (
    <Action
      needs="POST promotions/{id}/slots"
      label={t('Edit slots')}
      title={t('The slots of “{title}”', { title: titleOf(promotion) })}
      note={t('{zone}. A new slot gets the sales of the last one, with their prices and units.', {
        zone: clock.note,
      })}
      confirm={t('Save')}
      fields={{
        slots: slotsField(
          periodsOf(promotion).filter(({ hasEnded }) => !hasEnded),
          clock,
        ),
        add: rows(hours, { add: t('Add a slot') }),
      }}
      names={names}
      doubts={({ slots }) => {
        const removed = slots.filter(({ remove }) => remove).length;
        return [
          removed > 0 &&
            t(
              'Slots to remove: {count}. Their sales are closed for good, and any places in their lines are lost.',
              { count: count(removed) },
            ),
        ];
      }}
      submit={({ slots, add }, key) => {
        const moved = slots.filter(isMoved);
        for (const [index, { slot }] of moved.entries())
          for (const name of Object.keys(hours))
            names[`move.${index}.${name}`] = `slots.${idOf(slot)}.${name}`;
        const body: Schemas['EditSlotsDto'] = {
          move: moved.map(({ slot, startsAt, endsAt }) => ({ slot: slot.startsAt, startsAt, endsAt })),
          remove: slots.filter(({ remove }) => remove).map(({ slot }) => slot.startsAt),
          add,
        };
        return api.post('/v1/admin/promotions/{id}/slots', {
          id: promotion.id,
          body,
          key,
          timeoutMs: LONG_WORK_MS,
        });
      }}
    />
  );
}

const isMoved = ({ slot, startsAt = slot.startsAt, endsAt, remove }: EnteredSlot) =>
  !remove && (startsAt !== slot.startsAt || endsAt !== slot.endsAt);

/** A slot's inputs are named by its start, so that what was typed for one never lands in another. */
const idOf = ({ startsAt }: Period) => Date.parse(startsAt);

function slotsField(slots: Period[], { kind, full }: Clock): Field<EnteredSlot[]> {
  function fieldsOf({ startsAt, endsAt, hasBegun }: Period): Fields {
    const end = { endsAt: required(kind, { label: t('Ends'), value: endsAt }) };
    if (hasBegun) return end;
    return {
      startsAt: required(kind, { label: t('Starts'), value: startsAt }),
      ...end,
      remove: checkbox({ label: t('Remove') }),
    };
  }
  return {
    draw: (name, mistakes) =>
      slots.map((slot) => (
        <div key={idOf(slot)} class="slot" role="group" aria-label={full(slot.startsAt)}>
          {slot.hasBegun && <p>{t('{time} has begun', { time: full(slot.startsAt) })}</p>}
          {drawAll(fieldsOf(slot), mistakes, `${name}.${idOf(slot)}.`)}
        </div>
      )),
    read: (name, form, mistakes) =>
      slots.map((slot) => ({ slot, ...readAll(fieldsOf(slot), form, mistakes, `${name}.${idOf(slot)}.`) })),
  };
}
