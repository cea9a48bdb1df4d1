import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { MISTAKES } from '../../common/explain';
import { count } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Action } from '../forms/action';
import { type Field, Labelled } from '../forms/fields';
import { titleField } from '../sales/terms';
import { roundFields, tapFields } from './round-fields';

/** Only what the operator changed is sent, so that the form undoes nobody else's edit. */
const changesTo = <Values extends object>(before: Values, values: Values) =>
  Object.fromEntries(
    Object.entries(values).filter(([name, value]) => value !== before[name as keyof Values]),
  );

export function EditRain({ rain }: { rain: Schemas['RainView'] }) {
  return (
    <Action
      needs="PATCH rains/{id}"
      label={t('Edit')}
      title={t('Edit “{title}”', { title: titleOf(rain) })}
      confirm={t('Save')}
      fields={{ title: titleField(rain.title), ...tapFields(rain) }}
      submit={(values) => api.patch('/v1/admin/rains/{id}', { id: rain.id, body: changesTo(rain, values) })}
    />
  );
}

export function EditRound({ id, round }: { id: string; round: Schemas['RoundView'] }) {
  return (
    <Action
      needs="PATCH rains/{id}"
      label={t('Edit')}
      title={t('Edit round {round}', { round: round.round })}
      note={t('A change of the amount leaves the sender’s wallet, or goes back to it.')}
      confirm={t('Save')}
      fields={roundFields(round)}
      names={{ 'rounds.0.round': 'startsAt' }}
      submit={(values) => {
        const rounds = [{ round: round.round, ...changesTo(round, values) }];
        return api.patch('/v1/admin/rains/{id}', { id, body: { rounds } });
      }}
    />
  );
}

const LIST: Field<Blob> = {
  draw: (name, mistakes) => (
    <Labelled label={t('File')} type="file" wide mistake={mistakes[name]}>
      {(wiring) => <input {...wiring} name={name} type="file" accept=".txt,.csv" />}
    </Labelled>
  ),
  read(name, form, mistakes) {
    const file = (form.elements.namedItem(name) as HTMLInputElement).files?.[0];
    mistakes[name] = !file && MISTAKES.required();
    return file as Blob;
  },
};

export function UploadCoupons({
  id,
  round,
  index,
}: {
  id: string;
  round: Schemas['RoundView'];
  index: number;
}) {
  const prize = round.prizes[index];
  if (!prize || prize.wonCount > 0 || round.status === 'ended') return null;
  const path = { id, round: String(round.round), prize: String(index + 1) };
  return (
    <Action
      needs="PUT rains/{id}/rounds/{round}/prizes/{prize}/coupons"
      label={prize.hasCoupons ? t('Replace codes') : t('Upload codes')}
      title={t('Coupon codes for “{title}”', { title: prize.title })}
      note={t('A text file with {count} codes, one to a line. Each is shown only to its winner.', {
        count: count(prize.count),
      })}
      fields={{ body: LIST }}
      submit={({ body }) =>
        api.put('/v1/admin/rains/{id}/rounds/{round}/prizes/{prize}/coupons', {
          ...path,
          body,
          timeoutMs: LONG_WORK_MS,
        })
      }
    />
  );
}
