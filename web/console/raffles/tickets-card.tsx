import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t, word } from '../../common/language';
import { Badge, Card } from '../parts/layout';
import { IdLink, UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { may } from '../rights';
import type { Sale } from '../sales/sale-list';

const COLUMNS: Column<Schemas['TicketView']>[] = [
  [t('Rank'), ({ rank }) => (rank === null ? '–' : count(rank)), 'muted'],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Status'), ({ status }) => <Badge status={status} />],
  [t('Reason'), ({ reason }) => reason && word(reason), 'muted'],
  [t('Offer'), ({ orderId }) => orderId && <IdLink page="orders" id={orderId} short />],
  [t('Outcome'), ({ outcome }) => outcome && <Badge status={outcome} />],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
];

export function TicketsCard({ sale: { id, tickets } }: { sale: Sale }) {
  const counts = t('{total} in all, {offered} offered, {waiting} without a turn', {
    total: count(tickets.total),
    offered: count(tickets.offered),
    waiting: count(tickets.waiting),
  });
  return (
    <Card title={t('Tickets')} aside={<span class="muted">{counts}</span>}>
      {may('GET sales/{id}/tickets') && (
        <List
          load={(query) => api.get('/v1/admin/sales/{id}/tickets', { id, query })}
          limit={10}
          columns={COLUMNS}
          empty={t('Nobody has taken a ticket yet.')}
        />
      )}
    </Card>
  );
}
