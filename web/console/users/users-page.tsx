import { api } from '../../common/api';
import { time } from '../../common/format';
import { t, word } from '../../common/language';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { optional } from '../forms/fields';
import { Filters, type Search } from '../forms/filters';
import { is } from '../forms/kinds';
import { OrderList } from '../orders/order-list';
import { Card, Heading } from '../parts/layout';
import { UserPayoutsCard } from '../payouts/user-payouts';
import { may } from '../rights';
import { TopUpList } from '../top-ups/top-ups-page';
import { BlocklistCard, BlockUser, UnblockUser } from './blocklist';
import { PersonalDataCard } from './personal-data';
import { StandingCard, TimelineCard } from './timeline';
import { WalletCard } from './wallet';

export function UsersPage({ search: { userId, saleId, prefix } }: { search: Search }) {
  const hint = t('For a space at either end, write ␣');
  const hasTimeline = may('GET users/{userId}/timeline');
  return (
    <>
      {userId ? <UserHeading userId={userId} /> : <Heading title={t('Users')} />}
      <Card>
        <Filters
          page="users"
          fields={{
            userId: optional(is.userId, { label: t('User id'), value: userId, hint }),
            ...(hasTimeline && {
              saleId: optional(is.id, {
                label: t('Sale id'),
                value: saleId,
                hint: t('To see only one sale'),
              }),
            }),
          }}
        />
      </Card>
      {userId ? (
        <>
          {hasTimeline && saleId && <StandingCard userId={userId} saleId={saleId} />}
          {hasTimeline && <TimelineCard userId={userId} saleId={saleId} />}
          <WalletCard userId={userId} />
          <Card title={t('Orders')}>
            <OrderList query={{ userId }} limit={10} />
          </Card>
          <Card title={word('top-ups')}>
            <TopUpList query={{ userId }} limit={10} />
          </Card>
          <UserPayoutsCard userId={userId} />
          {may('GET users/{userId}/data') && <PersonalDataCard userId={userId} />}
        </>
      ) : (
        may('GET blocklist') && <BlocklistCard prefix={prefix} />
      )}
    </>
  );
}

function UserHeading({ userId }: { userId: string }) {
  const { data } = useResource(() => api.get('/v1/admin/blocklist/{userId}', { userId }), 3_000);
  const blockedAt = data?.blockedAt ?? undefined;
  return (
    <Heading
      title={spellOut(userId)}
      status={blockedAt && 'blocked'}
      note={blockedAt && t('Blocked since {time}', { time: time(blockedAt) })}
    >
      {data && (blockedAt ? <UnblockUser userId={userId} /> : <BlockUser userId={userId} />)}
    </Heading>
  );
}
