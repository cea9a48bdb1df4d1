import { useRef } from 'preact/hooks';
import { ignoreNotFound } from 'qiang/client';
import { noteServerTime } from '../core/clock';
import { useReading } from '../core/reading';
import { useReport, useShop } from '../core/shop';
import { useList } from '../parts/list';
import { Unread, useAnnouncement } from '../parts/notice';
import { SignIn } from '../parts/sign-in';
import { OpenOrder } from './open-order';
import { type Order, Receipt } from './receipt';

const isOpen = ({ status }: Order) => status === 'awaiting_payment';

export function Orders() {
  const { text, user } = useShop();
  return (
    <div class="card" part="card">
      <div class="body" tabindex={-1}>
        <h2 part="title">{text('orders')}</h2>
        {user ? <List /> : <SignIn />}
      </div>
    </div>
  );
}

function List() {
  const { text } = useShop();
  const { items, problem, more } = useList(
    (client, query) => client.get('/v1/orders', { query }),
    (orders) => orders.some(isOpen) && 3_000,
  );
  if (!items) return <Unread problem={problem} isSmall />;
  if (items.length === 0) return <p class="empty">{text('noOrders')}</p>;
  return (
    <>
      <ul class="rows">
        {items.map((order) => (
          <Row key={order.id} order={order} />
        ))}
      </ul>
      {more}
    </>
  );
}

/** An order stays here whatever becomes of its sale. */
function Row({ order }: { order: Order }) {
  const { anyone, text, textOr, money, time } = useShop();
  const { saleId, sku, status, total, owedAmount, createdAt } = order;
  const { data: sale } = useReading(
    async () =>
      (await anyone.get('/v1/sales/{id}', { id: saleId }).then(noteServerTime).catch(ignoreNotFound)) ?? {
        title: sku,
        delivery: null,
      },
  );
  useReport('qiang-order', order);
  const title = sale?.title ?? sku;
  const standing =
    status === 'refunded' && owedAmount > 0 ? text('refundOwed') : textOr(`status_${status}`, status);
  const wasOpen = useRef(isOpen(order)).current;
  useAnnouncement(wasOpen && !isOpen(order) && `${title}: ${standing}`);
  return (
    <li part="row">
      <details open={wasOpen}>
        <summary class="row">
          <span>
            <b>{title}</b> <small>{time(createdAt)}</small>
          </span>
          <span>
            <b>{money(total)}</b> <small class={`pill ${status}`}>{standing}</small>
          </span>
        </summary>
        <div class="stack" tabindex={-1}>
          {isOpen(order) ? (
            sale && <OpenOrder order={order} sale={sale} />
          ) : (
            <div class="panel">
              <Receipt order={order} title={title} />
            </div>
          )}
        </div>
      </details>
    </li>
  );
}
