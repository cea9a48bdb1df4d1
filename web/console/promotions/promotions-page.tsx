import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Badge, Card, Heading } from '../parts/layout';
import { type Column, List } from '../parts/table';
import { saleStatusOf } from '../sales/sale-list';
import { clockOf } from './clock';
import { NewPromotion, NewPromotionWithoutSlots } from './new-promotion';

const COLUMNS: Column<Schemas['PromotionSummaryView']>[] = [
  [
    t('Title'),
    (promotion) => (
      <a href={`#/promotions/${promotion.id}`}>
        <b>{titleOf(promotion)}</b>
      </a>
    ),
    'text',
  ],
  [t('Status'), (promotion) => <Badge status={saleStatusOf(promotion)} />],
  [t('Sales'), ({ saleCount }) => count(saleCount), 'number'],
  [t('Limit per user'), ({ perUserLimit }) => (perUserLimit ? count(perUserLimit) : '–'), 'number'],
  [t('Starts'), (promotion) => clockOf(promotion).full(promotion.startsAt), 'muted'],
  [t('Ends'), (promotion) => clockOf(promotion).full(promotion.endsAt), 'muted'],
  [t('Time zone'), (promotion) => clockOf(promotion).name, 'muted'],
];

export function PromotionsPage() {
  return (
    <>
      <Heading title={t('Promotions')} note={t('Many sales under one limit. A sheet can create one too.')}>
        <NewPromotion />
        <NewPromotionWithoutSlots />
      </Heading>
      <Card>
        <List load={(query) => api.get('/v1/admin/promotions', { query })} columns={COLUMNS} />
      </Card>
    </>
  );
}
