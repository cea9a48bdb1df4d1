import { useEffect, useRef, useState } from 'preact/hooks';
import { api } from '../../common/api';
import { count } from '../../common/format';
import { useEvent } from '../../common/hooks';
import { t } from '../../common/language';
import { Action } from '../forms/action';
import { checkbox, optional, readAll, required, type ValuesOf } from '../forms/fields';
import { is } from '../forms/kinds';
import { rows } from '../forms/rows';
import { titleField } from '../sales/terms';
import { prizesField, roundFields, tapFields } from './round-fields';

const TERMS = {
  title: titleField(),
  senderId: required(is.userId, { label: t('Sender'), hint: t('The user whose wallet pays') }),
  group: optional(is.code, { label: t('Only for the group') }),
  rounds: rows(roundFields(), { add: t('Add a round'), least: 1 }),
  prizes: prizesField(t('Add a prize to every round')),
  minShare: optional(is.money, { label: t('Smallest share') }),
  maxShare: optional(is.money, { label: t('Largest share') }),
  ...tapFields(),
  crowd: optional(is.units, { label: t('Expected crowd'), value: 10_000 }),
  isPaced: checkbox({ label: t('Let the wins come free evenly over each round'), value: true }),
};

export function NewRain() {
  return (
    <Action
      needs="POST rains"
      label={t('New rain')}
      tone="primary"
      title={t('New rain')}
      note={t('The whole amount leaves the sender’s wallet at once.')}
      confirm={t('Create')}
      fields={{ ...TERMS, forecast: { draw: () => <Forecast />, read: () => undefined } }}
      names={{ amount: 'rounds.0.amount' }}
      submit={async ({ rounds, prizes, isPaced, crowd, forecast, ...terms }, key) => {
        const body = {
          ...terms,
          pace: isPaced ? 'even' : 'none',
          rounds: rounds.map((round) => ({ ...round, prizes })),
        } as const;
        location.hash = `#/rains/${(await api.post('/v1/admin/rains', { body, key })).id}`;
      }}
    />
  );
}

/** What the odds mean for the first round, as the operator types. */
function Forecast() {
  const place = useRef<HTMLParagraphElement>(null);
  const [text, setText] = useState('');
  const update = () => {
    const form = place.current?.closest('form');
    if (form) setText(forecastOf(readAll(TERMS, form, {})));
  };
  useEvent('input', update);
  useEffect(update, []);
  return (
    <p class="field wide muted" role="status" ref={place}>
      {text}
    </p>
  );
}

function forecastOf({
  crowd,
  tapsPerRound,
  winsPerUser,
  odds,
  rounds = [],
  prizes = [],
}: Partial<ValuesOf<typeof TERMS>>): string {
  if (!crowd || !tapsPerRound || !winsPerUser || odds === undefined) return '';
  const luck = t(
    'If everyone uses every tap, a round has about {lucky} lucky taps, and {percent}% of users have at least one.',
    {
      lucky: count(Math.round(crowd * tapsPerRound * odds)),
      percent: Math.round(100 * (1 - (1 - odds) ** tapsPerRound)),
    },
  );
  const wins = [rounds[0], ...prizes].reduce((total, each) => total + (each?.count ?? 0), 0);
  if (wins === 0) return luck;
  const takers = Math.round(crowd * Math.min(tapsPerRound * odds, winsPerUser));
  const outcome =
    takers < wins
      ? t(
          'They take at most about {takers} of the first round’s {wins} wins, and the money that is left is refunded.',
          { takers: count(takers), wins: count(wins) },
        )
      : t('They compete for the first round’s {wins} wins.', { wins: count(wins) });
  return `${luck} ${outcome}`;
}
