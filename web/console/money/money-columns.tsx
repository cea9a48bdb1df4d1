import type { Schemas } from 'qiang/client';
import { count, money, time } from '../../common/format';
import { t } from '../../common/language';
import { moneyOrDash, providerName } from '../orders/order-list';
import type { Column } from '../parts/table';

type Figure = keyof Schemas['AmountsView'];
/** The total's row has no provider. */
type ProviderRow = Schemas['AmountsView'] & Partial<Schemas['ProviderMoneyView']>;
type DayRow = Schemas['DayMoneyView'];

const FIGURES: [name: Figure, label: string][] = [
  ['taken', t('Taken')],
  ['refunded', t('Refunded')],
  ['disputed', t('Disputed')],
  ['toppedUp', t('Top-ups')],
  ['paidOut', t('Paid out')],
];

const PROVIDER: Column<ProviderRow> = [
  t('Through'),
  ({ provider, handledBy }) => (
    <>
      {provider === undefined ? <b>{t('In all')}</b> : providerName(provider)}
      {handledBy === 'host' && <div class="muted">{t('As reported to Qiang')}</div>}
    </>
  ),
  'text',
];

export const PROVIDER_COLUMNS: Column<ProviderRow>[] = [
  PROVIDER,
  ...FIGURES.map(([name, label]): Column<ProviderRow> => [label, (row) => moneyOrDash(row[name]), 'number']),
];

export const DAY_COLUMNS: Column<DayRow>[] = [
  [t('Day'), ({ day }) => day],
  PROVIDER,
  ...FIGURES.map(([name, label]): Column<DayRow> => [label, (row) => bothOf(row, name), 'number tall']),
  [t('The provider’s books'), verdictOf, 'tall'],
];

function bothOf(row: DayRow, name: Figure) {
  const [ours, theirs] = [row[name], row.statement?.amounts?.[name]];
  if (theirs === undefined || ours + theirs === 0) return moneyOrDash(ours);
  return (
    <>
      <div title={t('By Qiang')}>{money(ours)}</div>
      <div title={t('By the provider')} class="muted">
        {money(theirs)}
      </div>
    </>
  );
}

function verdictOf({ statement }: DayRow) {
  if (!statement) return '–';
  const { status, differenceCount, checkedAt } = statement;
  return (
    <>
      {differenceCount > 0 && (
        <a class="badge bad" href="#/providers">
          {t('Differences: {count}', { count: count(differenceCount) })}
        </a>
      )}{' '}
      {status === 'final' && differenceCount === 0 && <span class="badge good">{t('No line differs')}</span>}
      {status === 'unchecked' && <span class="badge">{t('Not checked yet')}</span>}
      {status === 'provisional' && (
        <>
          <span class="badge waiting">{t('Provisional')}</span>
          <div class="muted">{time(checkedAt)}</div>
        </>
      )}
    </>
  );
}
