import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { addressOf } from '../address';
import { deliveryNotes } from '../delivery/delivery-field';
import { OrderList } from '../orders/order-list';
import { ActivityCard, backlogFigure, useActivity } from '../parts/activity';
import { Card, type Figure, Figures, Heading } from '../parts/layout';
import { DrawCard } from '../raffles/draw-card';
import { TicketsCard } from '../raffles/tickets-card';
import { SaleReport } from '../reports/sales-report';
import { may } from '../rights';
import { RoomCard } from '../rooms/room-card';
import { audienceNotes } from './audience';
import { SaleActions } from './sale-actions';
import { saleStatusOf } from './sale-list';
import { ReleasesCard, StockCard } from './stock';

export function SalePage({ id }: { id: string }) {
  const { data: sale, problem } = useResource(() => api.get('/v1/admin/sales/{id}', { id }), 1_000);
  const activity = useActivity({ saleId: id });
  if (!sale) return <Unread problem={problem} />;

  const { stock, nextReleaseAt, perUserLimit } = sale;
  const seconds = sale.paymentWindowSeconds + sale.paymentGraceSeconds;
  const coming = nextReleaseAt ? t('More at {time}', { time: time(nextReleaseAt) }) : t('No more releases');
  const figures: Figure[] = [
    [sale.status === 'ended' ? t('Unsold') : t('Available'), count(stock.available), coming],
    [t('Reserved'), count(stock.reserved), t('Awaiting payment, for up to {seconds} s', { seconds })],
    [t('Sold'), count(stock.sold), t('At most {perUserLimit} per user', { perUserLimit })],
    backlogFigure(activity),
  ];
  const end = sale.closedAt && sale.closedAt < sale.endsAt ? sale.closedAt : sale.endsAt;
  const hours = `${time(sale.startsAt)} – ${time(end)}`;
  const pauseNotes = sale.promotionPausedAt && !sale.closedAt ? [t('Its promotion is paused')] : [];
  const note = [
    spellOut(sale.sku),
    money(sale.price),
    hours,
    ...audienceNotes(sale),
    ...deliveryNotes(sale),
    ...pauseNotes,
  ].join(' · ');
  return (
    <>
      <Heading title={titleOf(sale)} status={saleStatusOf(sale)} note={note}>
        {sale.promotionId && <a href={`#/promotions/${sale.promotionId}`}>{t('Its promotion')}</a>}
        <SaleActions sale={sale} />
      </Heading>
      <Unread problem={problem} />
      {sale.warnings.map(({ provider, minimum }) => (
        <p class="notice" role="status">
          {t('{provider} is likely to refuse a total below {minimum}, and one unit costs less.', {
            provider,
            minimum: money(minimum),
          })}
        </p>
      ))}
      <Figures figures={figures} />
      {sale.roomId && (
        <RoomCard id={sale.roomId} owner={sale.sharesRoom ? undefined : { of: 'sales', subject: sale }} />
      )}
      {sale.raffle && <DrawCard sale={sale} />}
      {(sale.raffle || sale.waitingList || sale.tickets.total > 0) && <TicketsCard sale={sale} />}
      {may('GET sales/{id}/report') && <SaleReport {...sale} />}
      <ActivityCard activity={activity} />
      <div class="pair">
        <StockCard stock={stock} />
        <ReleasesCard sale={sale} />
      </div>
      {may('GET orders') && (
        <Card
          title={t('Orders')}
          aside={<a href={addressOf('orders', { saleId: id })}>{t('Find an order')}</a>}
        >
          <OrderList query={{ saleId: id }} limit={10} />
        </Card>
      )}
    </>
  );
}
