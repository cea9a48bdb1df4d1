import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { is } from '../forms/kinds';
import { Card, Facts } from '../parts/layout';
import { Exact, IdLink } from '../parts/links';
import { type Column, List } from '../parts/table';

function entrySource({ reference, orderId, packetId, rainId }: Schemas['EntryView']) {
  if (orderId) return <IdLink page="orders" id={orderId} />;
  if (rainId) return <IdLink page="rains" id={rainId} />;
  return packetId ? <IdLink page="packets" id={packetId} /> : <Exact text={reference} />;
}

const COLUMNS: Column<Schemas['EntryView']>[] = [
  [t('Kind'), ({ kind }) => word(kind)],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [t('Balance'), ({ balanceAfter }) => money(balanceAfter), 'number'],
  [t('Reference'), entrySource, 'text'],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
];

const FIELDS = {
  amount: required(is.money, { label: t('Amount') }),
  reference: optional(is.text(255), { label: t('Reference') }),
};

export function WalletCard({ userId }: { userId: string }) {
  const { data: wallet, problem } = useResource(
    () => api.get('/v1/admin/wallets/{userId}', { userId }),
    3_000,
  );
  const names = { userId: spellOut(userId) };
  const transfers = (
    <>
      <Action
        needs="POST wallets/{userId}/deposits"
        label={t('Deposit')}
        title={t('Deposit to {userId}', names)}
        note={t('The user can spend it at once.')}
        fields={FIELDS}
        submit={(body, key) => api.post('/v1/admin/wallets/{userId}/deposits', { userId, body, key })}
      />
      <Action
        needs="POST wallets/{userId}/withdrawals"
        label={t('Withdraw')}
        title={t('Withdraw from {userId}', names)}
        note={t('This only takes the money out of the wallet. Paying it out, if it is owed, is up to you.')}
        fields={FIELDS}
        submit={(body, key) => api.post('/v1/admin/wallets/{userId}/withdrawals', { userId, body, key })}
      />
    </>
  );
  return (
    <Card title={t('Wallet')} aside={wallet && transfers}>
      <Unread problem={problem} />
      {wallet && <h3>{`${t('Balance')} ${money(wallet.balance)}`}</h3>}
      {wallet && (
        <Facts
          facts={[
            [t('Withdrawable'), money(wallet.withdrawable)],
            [t('Unripe winnings'), wallet.unripe > 0 && money(wallet.unripe)],
            [t('Topped up'), wallet.toppedUp > 0 && money(wallet.toppedUp)],
            [t('Held for disputes'), wallet.held > 0 && money(wallet.held)],
          ]}
        />
      )}
      <List
        load={(query) => api.get('/v1/admin/wallets/{userId}/entries', { userId, query })}
        limit={10}
        columns={COLUMNS}
      />
    </Card>
  );
}
