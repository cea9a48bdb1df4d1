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
import { TopUpList } from '../top-ups/top-ups-page';
import { BlocklistCard, BlockUser, UnblockUser } from './blocklist';
import { PersonalDataCard } from './personal-data';
import { StandingCard, TimelineCard } from './timeline';
import { WalletCard } from './wallet';

export function UsersPage({ search: { userId, saleId, prefix } }: { search: Search }) {
  const hint = t('For a space at either end, write ␣');
  return (
    <>
      {userId ? <UserHeading userId={userId} /> : <Heading title={t('Users')} />}
      <Card>
        <Filters
          page="users"
          fields={{
            userId: optional(is.userId, { label: t('User id'), value: userId, hint }),
            saleId: optional(is.id, {
              label: t('Sale id'),
              value: saleId,
              hint: t('To see why they got nothing'),
            }),
          }}
        />
      </Card>
      {userId ? (
        <>
          {saleId && <StandingCard userId={userId} saleId={saleId} />}
          <TimelineCard userId={userId} saleId={saleId} />
          <WalletCard userId={userId} />
          <Card title={t('Orders')}>
            <OrderList query={{ userId }} limit={10} />
          </Card>
          <Card title={word('top-ups')}>
            <TopUpList query={{ userId }} limit={10} />
          </Card>
          <UserPayoutsCard userId={userId} />
          <PersonalDataCard userId={userId} />
        </>
      ) : (
        <BlocklistCard prefix={prefix} />
      )}
    </>
  );
}

function UserHeading({ userId }: { userId: string }) {
  const { data } = useResource(() => api.get('/v1/admin/blocklist', { query: { userId } }), 3_000);
  const block = data?.items[0];
  return (
    <Heading
      title={spellOut(userId)}
      status={block && 'blocked'}
      note={block && t('Blocked since {time}', { time: time(block.createdAt) })}
    >
      {data && (block ? <UnblockUser userId={userId} /> : <BlockUser userId={userId} />)}
    </Heading>
  );
}
