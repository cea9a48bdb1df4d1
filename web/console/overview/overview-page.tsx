import { t } from '../../common/language';
import { ActivityCard, backlogFigure, reading, useActivity } from '../parts/activity';
import { Card, type Figure, Figures, Heading } from '../parts/layout';
import { may } from '../rights';
import { NewSale } from '../sales/new-sale';
import { SaleList } from '../sales/sale-list';
import { WebhooksCard } from './webhooks-card';

export function OverviewPage() {
  const activity = useActivity();
  const seconds = activity.data?.seconds ?? [];
  const total = (name: 'wins' | 'refusals') => seconds.reduce((sum, second) => sum + second[name], 0);
  const peak = Math.max(0, ...seconds.map(({ wins, refusals }) => wins + refusals));
  const figures: Figure[] = [
    [t('Wins'), reading(activity, total('wins')), t('In the last minute')],
    [t('Refusals'), reading(activity, total('refusals')), t('In the last minute')],
    [t('Busiest second'), reading(activity, peak), t('In the last minute')],
    backlogFigure(activity),
  ];
  return (
    <>
      <Heading title={t('Overview')} note={t('Every sale and packet, over all processes.')}>
        <NewSale />
      </Heading>
      <Figures figures={figures} />
      {may('GET webhooks') && <WebhooksCard />}
      <ActivityCard activity={activity} />
      <Card title={t('Open sales')}>
        <SaleList status="open" empty={t('No sale is open.')} />
      </Card>
      <Card title={t('Paused sales')}>
        <SaleList status="paused" empty={t('No sale is paused.')} />
      </Card>
    </>
  );
}
