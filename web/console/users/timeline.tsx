import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { titleOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { deliveryText } from '../delivery/order-delivery';
import { cancellationText } from '../orders/cancellation';
import { Badge, Card, Facts } from '../parts/layout';
import { IdLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { audienceNotes } from '../sales/audience';

type Item = Schemas['TimelineItemView'];

function subjectOf({ orderId, saleId, packetId, rainId }: Item) {
  const [page, id] =
    Object.entries({ orders: orderId, sales: saleId, packets: packetId, rains: rainId }).find(
      ([, each]) => each,
    ) ?? [];
  return page && id && <IdLink page={page} id={id} short />;
}

function detailsOf({ item, quantity, reason, cancellation, delivery }: Item): string {
  const what = item && (quantity ? `${spellOut(item)} × ${count(quantity)}` : item);
  return [
    what,
    delivery && deliveryText(delivery),
    reason && word(reason),
    cancellation && cancellationText(cancellation),
  ]
    .filter(Boolean)
    .join(' · ');
}

const COLUMNS: Column<Item>[] = [
  [t('Time'), ({ at }) => time(at), 'muted'],
  [t('Kind'), ({ type }) => word(type)],
  // A block that is over must not read as if the user were blocked.
  [t('Status'), ({ status }) => <Badge status={status === 'blocked' ? 'added' : status} />],
  [t('Amount'), ({ amount }) => (amount === null ? '–' : money(amount)), 'number'],
  [t('Details'), detailsOf, 'text'],
  [t('Subject'), subjectOf],
];

export function TimelineCard({ userId, saleId }: { userId: string; saleId?: string }) {
  return (
    <Card title={t('Timeline')}>
      <List
        load={(page) => api.get('/v1/admin/users/{userId}/timeline', { userId, query: { saleId, ...page } })}
        columns={COLUMNS}
      />
    </Card>
  );
}

const heldText = ({ units, limit }: Schemas['HeldView']) =>
  `${count(units)} / ${limit === null ? '–' : count(limit)}`;

/** Refusals are not stored one by one, so this is what explains them. */
export function StandingCard({ userId, saleId }: { userId: string; saleId: string }) {
  const { data, problem } = useResource(
    () => api.get('/v1/admin/users/{userId}/timeline', { userId, query: { saleId, limit: 1 } }),
    3_000,
  );
  const sale = data?.sale;
  if (!sale) return <Unread problem={problem} />;
  const sellOuts = sale.releases.map(({ at, soldOutAt }) => (
    <div>{(sale.releases.length > 1 ? `${time(at)}: ` : '') + (soldOutAt ? time(soldOutAt) : t('No'))}</div>
  ));
  return (
    <Card title={t('In this sale')} aside={<a href={`#/sales/${saleId}`}>{titleOf(sale)}</a>}>
      <Facts
        facts={[
          [t('Open'), `${time(sale.opensAt)} – ${time(sale.endsAt)}`],
          [t('Who could buy'), audienceNotes(sale).join(' · ')],
          [t('Sold out at'), sellOuts],
          [t('Blocked while it was open'), sale.blocked ? t('Yes') : t('No')],
          [t('At the limit'), `${sale.atLimit ? t('Yes') : t('No')} (${heldText(sale.inSale)})`],
          [t('Units in the promotion'), sale.inPromotion && heldText(sale.inPromotion)],
        ]}
      />
    </Card>
  );
}
