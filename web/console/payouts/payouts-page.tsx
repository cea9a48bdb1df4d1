import { api } from '../../common/api';
import { t, word } from '../../common/language';
import { Card, Heading } from '../parts/layout';
import { List, pageOfOne } from '../parts/table';
import { PAYOUT_COLUMNS, PayoutList } from './payout-list';

export function PayoutsPage() {
  const card = (
    status: 'in_review' | 'pending' | 'awaiting_user' | 'failed' | 'completed',
    empty?: string,
  ) => (
    <Card title={word(status)}>
      <PayoutList query={{ status }} empty={empty} />
    </Card>
  );
  const nothing = t('Nothing is waiting.');
  return (
    <>
      <Heading
        title={word('payouts')}
        note={t(
          'The money has left the wallet already, and returns if the payout fails. A user’s page shows where it came from.',
        )}
      />
      {[
        card('in_review', nothing),
        card('pending', nothing),
        card('awaiting_user', nothing),
        card('failed'),
        card('completed'),
      ]}
    </>
  );
}

export function PayoutPage({ id }: { id: string }) {
  return (
    <>
      <Heading title={word('payout')} note={<code>{id}</code>} />
      <Card>
        <List load={() => pageOfOne(api.get('/v1/admin/payouts/{id}', { id }))} columns={PAYOUT_COLUMNS} />
      </Card>
    </>
  );
}
