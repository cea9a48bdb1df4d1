import { post } from '../../common/api.js';
import { money, time } from '../../common/format.js';
import { html } from '../../common/html.js';
import { t, word } from '../../common/language.js';
import { Action } from '../parts/dialog.js';
import { Badge, Card, Heading } from '../parts/layout.js';
import { userLink } from '../parts/order-columns.js';
import { List } from '../parts/table.js';

function Settle({ refund }) {
  const to = (route) => (values) => post(`/v1/admin/refunds/${refund.id}/${route}`, values);
  const { userId, amount, status } = refund;
  const refused = html`<${Action}
    label=${t('Refused')}
    note=${t('The provider refused it. The money is still owed.')}
    fields=${[{ name: 'note', label: t('Note'), required: true, wide: true }]}
    submit=${to('fail')}
  />`;
  return html`
    <${Action}
      label=${t('Paid back')}
      note=${t('This is final: it records that {userId} has received {amount}.', { userId, amount: money(amount) })}
      fields=${[{ name: 'reference', label: t('The provider’s reference'), required: true, wide: true }]}
      submit=${to('complete')}
    />
    ${status === 'pending' && refused}
  `;
}

const source = ({ orderId, packetId }) =>
  html`<a href=${orderId ? `#/orders?orderId=${orderId}` : `#/packets/${packetId}`}
    ><code class="id">${orderId ?? packetId}</code></a
  >`;

const COLUMNS = [
  [t('For'), source],
  [t('User'), userLink, 'text'],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [t('Through'), ({ payment }) => payment?.provider ?? 'wallet', 'text'],
  [t('Cause'), ({ cause, note }) => [word(cause), note].filter(Boolean).join(' · '), 'text'],
  [t('Status'), ({ status }) => html`<${Badge} status=${status} />`],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  ['', (refund) => refund.status !== 'completed' && html`<${Settle} refund=${refund} />`, 'actions'],
];

export function RefundsPage() {
  const card = (title, status, empty) =>
    html`<${Card} title=${title}>
      <${List} path="/v1/admin/refunds" query=${{ status }} limit=${10} columns=${COLUMNS} empty=${empty} />
    <//>`;
  return html`
    <${Heading}
      title=${t('Refunds')}
      note=${t('A wallet is refunded at once. Money taken by a provider is owed until it is paid back.')}
    />
    ${card(t('Owed'), 'pending', t('Nothing is waiting.'))}
    ${card(t('Refused by the provider, and still owed'), 'failed', t('Nothing is waiting.'))}
    ${card(t('Completed'), 'completed')}
  `;
}
