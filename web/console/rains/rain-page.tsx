import { useState } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { Action } from '../forms/action';
import { is } from '../forms/kinds';
import { moneyOrDash } from '../orders/order-list';
import { ActivityCard, backlogFigure, reading, useActivity } from '../parts/activity';
import { Badge, Card, type Figure, Figures, Heading } from '../parts/layout';
import { UserLink } from '../parts/links';
import { type Column, List, Table } from '../parts/table';
import { RainReport } from '../reports/rain-report';
import { may } from '../rights';
import { TakeBack, type TakenBack, TakenBackNote } from '../users/take-back';
import { EditRain, EditRound, UploadCoupons } from './edit-rain';
import { prizesField, roundFields } from './round-fields';

type Rain = Schemas['RainView'];

const WIN_COLUMNS: Column<Schemas['WinView']>[] = [
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Won'), ({ amount, prize }) => prize?.title ?? money(amount ?? 0), 'text'],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
];

const ofTotal = (part: number, total: number) => `${count(part)} / ${count(total)}`;

const roundColumns = (id: string): Column<Schemas['RoundView']>[] => [
  ['#', ({ round }) => round, 'muted'],
  [t('Status'), ({ status }) => <Badge status={status} />],
  [t('Time'), ({ startsAt, endsAt }) => `${time(startsAt)} – ${time(endsAt)}`, 'muted'],
  [t('Shares'), (round) => ofTotal(round.wonCount, round.count), 'number'],
  [t('Won'), ({ wonAmount, amount }) => `${money(wonAmount)} / ${money(amount)}`, 'number'],
  [t('Paid back'), ({ refundedAmount }) => moneyOrDash(refundedAmount), 'number'],
  [
    t('Prizes'),
    (round) =>
      round.prizes.map((prize, index) => (
        <div class="row">
          {`${prize.title} ${ofTotal(prize.wonCount, prize.count)}`}
          <UploadCoupons id={id} round={round} index={index} />
        </div>
      )),
    'text',
  ],
  [
    '',
    (row) => (
      <>
        {row.status === 'scheduled' && <EditRound id={id} round={row} />}
        {row.status !== 'ended' && (
          <Action
            needs="POST rains/{id}/rounds/{round}/end"
            label={t('End now')}
            tone="danger"
            title={t('End round {round}?', { round: row.round })}
            note={t('This is final: what is left goes back to the sender.')}
            submit={() =>
              api.post('/v1/admin/rains/{id}/rounds/{round}/end', { id, round: String(row.round) })
            }
          />
        )}
      </>
    ),
    'actions',
  ],
];

export function RainPage({ id }: { id: string }) {
  const { data: rain, problem } = useResource(() => api.get('/v1/admin/rains/{id}', { id }), 1_000);
  const activity = useActivity({ rainId: id });
  const [takenBack, setTakenBack] = useState<TakenBack>();
  if (!rain) return <Unread problem={problem} />;
  const { wins = 0, refusals = 0 } = activity.data?.seconds.at(-1) ?? {};
  const figures: Figure[] = [
    [
      t('Taps per second'),
      reading(activity, wins + refusals),
      t('{percent}% are lucky', { percent: is.percent.show(rain.odds) }),
    ],
    [
      t('Wins'),
      count(rain.winCount),
      t('At most {perUserLimit} per user', { perUserLimit: rain.winsPerUser }),
    ],
    [
      t('Budget left'),
      money(rain.amount - rain.wonAmount - rain.refundedAmount),
      t('of {total}', { total: money(rain.amount) }),
    ],
    backlogFigure(activity),
  ];
  return (
    <>
      <Heading title={titleOf(rain)} status={rain.status} note={<UserLink userId={rain.senderId} />}>
        <EditRain rain={rain} />
        {(rain.status !== 'ended' || rain.pausedAt) && <PauseOrResume rain={rain} />}
        <Action
          needs="POST rains/{id}/rounds"
          label={t('Add a round')}
          title={t('Add a round')}
          note={t('The whole amount leaves the sender’s wallet at once.')}
          fields={{ ...roundFields(), prizes: prizesField(t('Add a prize')) }}
          submit={(body, key) => api.post('/v1/admin/rains/{id}/rounds', { id, body, key })}
        />
        <TakeBack of="rains" id={id} onDone={setTakenBack} />
      </Heading>
      <TakenBackNote result={takenBack} />
      <Unread problem={problem} />
      <Figures figures={figures} />
      {may('GET rains/{id}/report') && <RainReport {...rain} />}
      <ActivityCard activity={activity} />
      <Card title={t('Rounds')}>
        <Table columns={roundColumns(id)} rows={rain.rounds} />
      </Card>
      <div class="pair">
        <Card title={t('Wins')}>
          <List
            load={(query) => api.get('/v1/admin/rains/{id}/wins', { id, query })}
            limit={10}
            columns={WIN_COLUMNS}
          />
        </Card>
        <Card title={t('Luckiest')}>
          <List
            load={({ limit }) => api.get('/v1/admin/rains/{id}/luckiest', { id, query: { limit } })}
            limit={10}
            columns={WIN_COLUMNS}
          />
        </Card>
      </div>
    </>
  );
}

function PauseOrResume({ rain }: { rain: Rain }) {
  const [{ id, pausedAt }, title] = [rain, titleOf(rain)];
  return pausedAt ? (
    <Action
      needs="POST rains/{id}/resume"
      label={t('Resume')}
      title={t('Resume “{title}”?', { title })}
      submit={() => api.post('/v1/admin/rains/{id}/resume', { id })}
    />
  ) : (
    <Action
      needs="POST rains/{id}/pause"
      label={t('Pause')}
      title={t('Pause “{title}”?', { title })}
      note={t('No tap wins until you resume. The rounds’ clocks run on.')}
      submit={() => api.post('/v1/admin/rains/{id}/pause', { id })}
    />
  );
}
