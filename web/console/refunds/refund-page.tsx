import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { addressOf } from '../address';
import { Action } from '../forms/action';
import { providerName } from '../orders/order-list';
import { Badge, Card, Facts, Heading } from '../parts/layout';
import { Exact, UserLink } from '../parts/links';
import { type Column, Table } from '../parts/table';
import { may } from '../rights';
import { RefundSource } from './refund-list';
import { carrierOf, namesOfRefund, Settle } from './settle';

const STEP_COLUMNS: Column<Schemas['RefundStepView']>[] = [
  [t('Time'), ({ at }) => time(at), 'muted'],
  [t('Status'), ({ status }) => <Badge status={status} />],
  [t('The provider’s reference'), ({ reference }) => <Exact text={reference} />, 'text'],
  [t('Note'), ({ note }) => note, 'text'],
];

export function RefundPage({ id }: { id: string }) {
  const { data: refund, problem } = useResource(() => api.get('/v1/admin/refunds/{id}', { id }), 2_000);
  if (!refund) return <Unread problem={problem} />;
  const { payment, orderId } = refund;
  return (
    <>
      <Heading title={t('Refund')} status={refund.status} note={<code>{id}</code>}>
        <Settle refund={refund} />
        {refund.automatic && !refund.givenUpAt && refund.status !== 'completed' && (
          <Action
            needs="POST refunds/{id}/give-up"
            label={t('Stop trying')}
            tone="danger"
            title={t('The refund of {amount} to {userId}', namesOfRefund(refund))}
            note={t(
              'Only for a refund that keeps getting errors. Before you pay it by hand, make sure that the provider has not.',
            )}
            submit={() => api.post('/v1/admin/refunds/{id}/give-up', { id })}
          />
        )}
      </Heading>
      <Card>
        <Facts
          facts={[
            [t('User'), <UserLink userId={refund.userId} />],
            [t('Amount'), money(refund.amount)],
            [t('For'), <RefundSource refund={refund} />],
            [t('Through'), providerName(payment?.provider)],
            [t('Payment reference'), payment && <Exact text={payment.reference} />],
            [t('Automatic'), carrierOf(refund)],
            [t('Cause'), word(refund.cause)],
            [t('Note'), refund.note],
            [t('Time'), time(refund.createdAt)],
            [
              t('Action log'),
              orderId && may('GET actions') && (
                <a href={addressOf('actions', { target: orderId })}>{t('What operators did')}</a>
              ),
            ],
          ]}
        />
      </Card>
      <Card title={t('History')}>
        <Table columns={STEP_COLUMNS} rows={refund.steps} />
      </Card>
    </>
  );
}
