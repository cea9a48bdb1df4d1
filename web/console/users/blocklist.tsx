import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { time } from '../../common/format';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { checkbox, optional, required } from '../forms/fields';
import { Filters } from '../forms/filters';
import { is } from '../forms/kinds';
import { Card } from '../parts/layout';
import { UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';

export function BlockUser({ userId }: { userId?: string }) {
  const note = t('A blocked user cannot claim, buy or send packets.');
  const cancelUnpaid = checkbox({ label: t('Also cancel unpaid orders') });
  const block = ({ userId, ...body }: { userId: string; cancelUnpaid: boolean }) =>
    api.put('/v1/admin/blocklist/{userId}', { userId, body });
  return userId === undefined ? (
    <Action
      needs="PUT blocklist/{userId}"
      label={t('Block a user')}
      title={t('Block a user')}
      note={note}
      fields={{ userId: required(is.userId, { label: t('User id'), wide: true }), cancelUnpaid }}
      submit={block}
    />
  ) : (
    <Action
      needs="PUT blocklist/{userId}"
      label={t('Block')}
      title={t('Block {userId}?', { userId: spellOut(userId) })}
      note={note}
      fields={{ cancelUnpaid }}
      submit={(values) => block({ ...values, userId })}
    />
  );
}

export function UnblockUser({ userId }: { userId: string }) {
  return (
    <Action
      needs="DELETE blocklist/{userId}"
      label={t('Unblock')}
      title={t('Unblock {userId}?', { userId: spellOut(userId) })}
      submit={() => api.delete('/v1/admin/blocklist/{userId}', { userId })}
    />
  );
}

const COLUMNS: Column<Schemas['BlockView']>[] = [
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  ['', ({ userId }) => <UnblockUser userId={userId} />, 'actions'],
];

export function BlocklistCard({ prefix }: { prefix?: string }) {
  return (
    <Card title={t('Blocklist')} aside={<BlockUser />}>
      <Filters
        page="users"
        fields={{ prefix: optional(is.userId, { label: t('Id starts with'), value: prefix }) }}
      />
      <List
        load={(page) => api.get('/v1/admin/blocklist', { query: { prefix, ...page } })}
        columns={COLUMNS}
        empty={prefix ? t('No blocked user was found.') : t('Nobody is blocked.')}
      />
    </Card>
  );
}
