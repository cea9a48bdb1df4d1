import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { Badge, Bar, Card, Facts } from '../parts/layout';
import { UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { SeriesChart } from '../reports/series-chart';
import { may } from '../rights';
import { type RoomOwner, RoomTerms } from './room-terms';

type Room = Schemas['AdminRoomView'];

const COLUMNS: Column<Schemas['AdminPlaceView']>[] = [
  [t('Rank'), ({ rank }) => (rank === null ? '–' : count(rank)), 'muted'],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Status'), ({ status }) => <Badge status={status} />],
  [t('Called at'), ({ calledAt }) => time(calledAt), 'muted'],
];

/** With no `owner`, its terms are changed on another page. */
export function RoomCard({ id, owner }: { id: string; owner?: RoomOwner }) {
  const { data: room, problem } = useResource(() => api.get('/v1/admin/rooms/{id}', { id }), 1_000, id);
  if (!room) return <Unread problem={problem} />;
  const parts: [style: string, amount: number, label: string][] = [
    ['sold', room.bought, t('Bought')],
    ['reserved', room.withPass, t('Called, yet to buy')],
    ['removed', room.lapsed, t('Lapsed')],
    ['available', room.waiting, t('Waiting')],
  ];
  const aside = (
    <>
      <Badge status={room.status} />
      {owner && <RoomTerms {...owner} />}
    </>
  );
  return (
    <Card title={t('Waiting room')} aside={aside}>
      <Bar parts={parts.map(([style, amount]) => [style, amount])} total={room.size} />
      <p class="row">
        {parts.map(([style, amount, label]) => (
          <span class={`key ${style}`}>{`${label} ${count(amount)}`}</span>
        ))}
      </p>
      <Facts
        facts={[
          [t('Places'), count(room.size)],
          [t('Calls start'), time(room.startsAt)],
          [t('Rate'), t('At most {rate} a second', { rate: count(room.rate) })],
          [t('Called so far'), count(room.called)],
          [t('Calls still expected'), room.status !== 'over' && count(room.expectedCalls)],
          [t('Stock gone'), stockGoneText(room)],
        ]}
      />
      <CallsChart calls={room.calls} />
      {may('GET rooms/{id}/places') && (
        <List
          key={id}
          load={(query) => api.get('/v1/admin/rooms/{id}/places', { id, query })}
          limit={10}
          columns={COLUMNS}
          empty={t('Nobody has been called yet.')}
        />
      )}
    </Card>
  );
}

function stockGoneText({ status, stockGoneAt }: Room): string | undefined {
  if (status === 'over' || status === 'paused') return undefined;
  return stockGoneAt ? t('At about {time}', { time: time(stockGoneAt) }) : t('Not with this line');
}

function CallsChart({ calls }: Pick<Room, 'calls'>) {
  if (calls.length < 2) return null;
  const counts = calls.map(({ called }, index) => called - (calls[index - 1]?.called ?? 0));
  return (
    <SeriesChart starts={calls} stepSeconds={0.001} lines={[[t('Called so far'), 'available', counts]]} />
  );
}
