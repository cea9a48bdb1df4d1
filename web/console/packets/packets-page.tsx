import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { greetingOf } from '../../common/names';
import { Action } from '../forms/action';
import { choice, optional, required } from '../forms/fields';
import type { Check } from '../forms/form';
import { is } from '../forms/kinds';
import { Badge, Bar, Card, Heading } from '../parts/layout';
import { UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { checkWindow } from '../sales/terms';

const MAX_SHARES = 10_000_000;
const DAY_MS = 86_400_000;

const COLUMNS: Column<Schemas['PacketView']>[] = [
  [
    t('Greeting'),
    (packet) => (
      <a href={`#/packets/${packet.id}`}>
        <b>{greetingOf(packet)}</b>
      </a>
    ),
    'text',
  ],
  [t('Sender'), ({ senderId }) => <UserLink userId={senderId} />, 'text'],
  [t('Status'), ({ status }) => <Badge status={status} />],
  [t('Kind'), ({ kind }) => word(kind)],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [t('Claimed'), (packet) => `${count(packet.claimedCount)} / ${count(packet.count)}`, 'number'],
  ['', (packet) => <Bar parts={[['sold', packet.claimedCount]]} total={packet.count} />],
  [t('Starts'), ({ startsAt }) => time(startsAt), 'muted'],
];

const FIELDS = {
  greeting: optional(is.title, { label: t('Greeting'), wide: true }),
  senderId: required(is.userId, { label: t('Sender'), hint: t('The user whose wallet pays') }),
  kind: choice(['lucky', 'equal'], { label: t('Kind') }),
  amount: required(is.money, { label: t('Amount') }),
  count: required(is.integer(1, MAX_SHARES), { label: t('Shares') }),
  startsAt: optional(is.time, { label: t('Starts'), hint: t('Now, if left empty') }),
  endsAt: optional(is.futureTime, { label: t('Ends'), hint: t('After 24 hours, if left empty') }),
  passphrase: optional(is.text(200), { label: t('Passphrase') }),
  group: optional(is.code, { label: t('Only for the group') }),
};

const checkCampaign: Check<typeof FIELDS> = ({ amount = Infinity, count: shares = 1, startsAt, endsAt }) => ({
  amount: amount < shares && t('So many shares need at least {amount}.', { amount: money(shares) }),
  endsAt: endsAt
    ? checkWindow({ startsAt, endsAt }).endsAt
    : Date.parse(startsAt ?? '') + DAY_MS <= Date.now() && t('With no end given, it would be over already.'),
});

export function PacketsPage() {
  return (
    <>
      <Heading title={t('Red packets')}>
        <Action
          needs="POST packets"
          label={t('New campaign')}
          tone="primary"
          title={t('New campaign')}
          note={t('The whole amount leaves the sender’s wallet at once.')}
          confirm={t('Send')}
          fields={FIELDS}
          check={checkCampaign}
          submit={async (body, key) => {
            location.hash = `#/packets/${(await api.post('/v1/admin/packets', { body, key })).id}`;
          }}
        />
      </Heading>
      <Card>
        <List load={(query) => api.get('/v1/admin/packets', { query })} columns={COLUMNS} />
      </Card>
    </>
  );
}
