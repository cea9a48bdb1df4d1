import type { ComponentChildren } from 'preact';
import type { Schemas } from 'qiang/client';
import { count, money } from '../../common/format';
import { t, word } from '../../common/language';
import { UserLink } from '../parts/links';
import { type Column, Table } from '../parts/table';
import { TakeBack, type TakenBack } from '../users/take-back';

type Winners = Pick<Schemas['NetworkView'], 'wins' | 'amount' | 'userIds'>;

interface Props {
  id: string;
  report: Pick<Schemas['RainReportView'], 'examined' | 'byNetwork' | 'byWalletAge' | 'byNextStep'>;
  onTakenBack: (result: TakenBack) => void;
}

const SHOWN = 5;

export function FarmSigns({ id, report, onTakenBack }: Props) {
  const table = <Row extends Winners>(
    heading: string,
    rows: Row[],
    name: (row: Row) => ComponentChildren,
  ) => {
    const columns: Column<Row>[] = [
      [heading, name, 'text'],
      [t('Winners'), ({ userIds }) => count(userIds.length), 'number'],
      [t('Wins'), ({ wins }) => count(wins), 'number'],
      [t('Won'), ({ amount }) => money(amount), 'number'],
      [
        '',
        ({ userIds }) => <TakeBack of="rains" id={id} userIds={userIds} onDone={onTakenBack} />,
        'actions',
      ],
    ];
    return (
      <Table columns={columns} rows={rows.slice(0, SHOWN).map((row, index) => ({ ...row, id: index }))} />
    );
  };
  if (report.examined === 0) return null;
  return (
    <>
      <h3>{t('Signs of a farm')}</h3>
      <p class="muted">
        {t(
          'The largest groups among {winners} winners. Honest users share networks too, so look at all three.',
          {
            winners: count(report.examined),
          },
        )}
      </p>
      {table(t('Network'), report.byNetwork, ({ network }) => network ?? '–')}
      {table(t('Age of the wallet'), report.byWalletAge, ({ age }) => word(age))}
      {table(t('Where the money went'), report.byNextStep, ({ step, userId }) => (
        <>
          {word(step)}{' '}
          {userId && (
            <>
              → <UserLink userId={userId} />
            </>
          )}
        </>
      ))}
    </>
  );
}
