import { api } from '../../common/api';
import { count } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { deliveryNotes } from '../delivery/delivery-field';
import { Card, type Figure, Figures, Heading } from '../parts/layout';
import { PromotionReport } from '../reports/sales-report';
import { may } from '../rights';
import { RoomCard } from '../rooms/room-card';
import { audienceNotes } from '../sales/audience';
import { type Sale, saleStatusOf } from '../sales/sale-list';
import { clockOf } from './clock';
import { PromotionActions } from './promotion-actions';
import { StockGrid } from './stock-grid';

export function PromotionPage({ id }: { id: string }) {
  const { data: promotion, problem } = useResource(() => api.get('/v1/admin/promotions/{id}', { id }), 1_000);
  if (!promotion) return <Unread problem={problem} />;

  const { sales, perUserLimit, limitPer, startsAt, endsAt } = promotion;
  const total = (part: keyof Sale['stock'], among = sales) =>
    count(among.reduce((sum, { stock }) => sum + stock[part], 0));
  const figures: Figure[] = [
    [
      t('Available'),
      total(
        'available',
        sales.filter(({ status }) => status !== 'ended'),
      ),
      t('{units} loaded', { units: total('loaded') }),
    ],
    [t('Reserved'), total('reserved')],
    [t('Sold'), total('sold')],
    [
      t('Limit per user'),
      perUserLimit ? count(perUserLimit) : '–',
      limitPer === 'slot' ? t('Anew in each slot') : t('Over all its sales'),
    ],
  ];
  const clock = clockOf(promotion);
  const note = [
    `${clock.full(startsAt)} – ${clock.full(endsAt)}`,
    clock.note,
    ...audienceNotes(promotion),
    ...deliveryNotes(promotion),
  ].join(' · ');
  return (
    <>
      <Heading title={titleOf(promotion)} status={saleStatusOf(promotion)} note={note}>
        <PromotionActions promotion={promotion} />
      </Heading>
      <Unread problem={problem} />
      <Figures figures={figures} />
      {promotion.roomId && (
        <RoomCard id={promotion.roomId} owner={{ of: 'promotions', subject: promotion }} />
      )}
      <Card
        title={t('Stock')}
        aside={<span class="muted">{`${t('Units taken, of those loaded')} · ${clock.note}`}</span>}
      >
        <StockGrid promotion={promotion} />
      </Card>
      {may('GET promotions/{id}/report') && <PromotionReport {...promotion} />}
    </>
  );
}
