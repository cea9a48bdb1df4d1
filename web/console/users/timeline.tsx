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
import { reasonText, ShedNotice, timesText } from './refusals';
import { SubjectLink } from './subject-link';

type Item = Schemas['TimelineItemView'];

function subjectOf({ saleId, packetId, rainId, title }: Item) {
  const id = saleId ?? packetId ?? rainId;
  return id && <SubjectLink kind={saleId ? 'sale' : packetId ? 'packet' : 'rain'} id={id} title={title} />;
}

function detailsOf(happening: Item): string {
  const { status, item, quantity, reason, cancellation, delivery } = happening;
  if (reason && ['refused', 'rejected'].includes(status))
    return `${reasonText(reason)} ${timesText(happening.count, happening.firstAt)}`.trim();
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
  [t('Kind'), ({ type }) => word(type === 'refusal' ? 'attempt' : type)],
  // A block that is over must not read as if the user were blocked.
  [t('Status'), ({ status }) => <Badge status={status === 'blocked' ? 'added' : status} />],
  [t('Amount'), ({ amount }) => (amount === null ? '–' : money(amount)), 'number'],
  [t('Details'), detailsOf, 'text'],
  [t('Subject'), subjectOf, 'text'],
  [word('order'), ({ orderId }) => orderId && <IdLink page="orders" id={orderId} short />],
];

export function TimelineCard({ userId, saleId }: { userId: string; saleId?: string }) {
  return (
    <Card title={t('Timeline')}>
      <p class="muted">{t('Refusals show for seven days. A tap that missed in a rain is not one.')}</p>
      <ShedNotice userId={userId} />
      <List
        load={(page) => api.get('/v1/admin/users/{userId}/timeline', { userId, query: { saleId, ...page } })}
        columns={COLUMNS}
      />
    </Card>
  );
}

const heldText = ({ units, limit }: Schemas['HeldView']) =>
  `${count(units)} / ${limit === null ? '–' : count(limit)}`;

/** For what the timeline cannot tell: a refusal that was shed, or is over seven days old. */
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
