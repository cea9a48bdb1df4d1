import type { Problem } from 'qiang/client';
import { api } from '../../common/api';
import { t, word } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { is } from '../forms/kinds';
import { Card } from '../parts/layout';
import { Exact } from '../parts/links';
import { PayoutList } from './payout-list';

const PAYEE = '/v1/admin/wallets/{userId}/payee';

function orNone(problem: Problem): 'none' {
  if (problem.code !== 'not_found') throw problem;
  return 'none';
}

export function UserPayoutsCard({ userId }: { userId: string }) {
  const { data, problem } = useResource(() => api.get(PAYEE, { userId }).catch(orNone), 3_000);
  const payee = data === 'none' ? undefined : data;
  const change = (
    <Action
      needs="PUT wallets/{userId}/payee"
      label={t('Set the payee')}
      title={t('Where do the payouts of {userId} go?', { userId: spellOut(userId) })}
      note={t('Make sure that the account is theirs. Payouts that were asked for already keep their payee.')}
      fields={{
        provider: required(is.text(64), {
          label: t('Through'),
          hint: 'wechatpay, alipay, stripe',
          value: payee?.provider,
        }),
        account: required(is.text(128), { label: t('Account'), wide: true }),
        name: optional(is.text(50), { label: t('Holder’s name') }),
      }}
      submit={(body) => api.put(PAYEE, { userId, body })}
    />
  );
  return (
    <Card title={word('payouts')} aside={data && change}>
      <Unread problem={problem} />
      {data === 'none' && <p class="muted">{t('They have no payee.')}</p>}
      {payee && (
        <p>
          {payee.provider} <Exact text={payee.account} /> {payee.name}
        </p>
      )}
      <PayoutList query={{ userId }} />
    </Card>
  );
}
