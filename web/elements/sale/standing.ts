import { type Client, ignoreNotFound, type Schemas } from 'qiang/client';
import { msUntil } from '../core/clock';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import type { SaleView } from './phase';

/** What a user has in a sale. It all comes from Qiang, so any page resumes from it. */
export interface Standing {
  ticket?: Schemas['TicketView'];
  /** The latest. */
  order?: Schemas['OrderView'];
  /** Whether a purchase was admitted and is not yet committed. */
  isPending: boolean;
  /** Of the latest purchase that is decided. */
  lastPurchaseId?: string;
}

/** A payment that was made in time can still revive an expired order. */
const LATE_PAYMENT_MS = 120_000;

async function readStanding(client: Client, sale: SaleView, last?: Standing): Promise<Standing> {
  const orderOf = (id: string) => client.get('/v1/orders/{id}', { id });
  if (last?.order?.status === 'awaiting_payment') {
    const order = await orderOf(last.order.id);
    if (order.status === 'awaiting_payment') return { ...last, order };
  }
  const { id } = sale;
  // The ticket comes first, so that one which is offered always has its order.
  const ticket =
    sale.raffle || sale.waitingList
      ? await client.get('/v1/sales/{id}/tickets/me', { id }).catch(ignoreNotFound)
      : undefined;
  const { items } = await client.get('/v1/sales/{id}/purchases', { id, query: { limit: 20 } });
  const latest =
    items.find(({ status }) => status === 'awaiting_payment') ?? items.find(({ orderId }) => orderId);
  return {
    ticket,
    order: latest?.orderId ? await orderOf(latest.orderId) : undefined,
    isPending: items.some(({ status }) => status === 'pending'),
    lastPurchaseId: items.find(({ status }) => status !== 'pending')?.id,
  };
}

/** A shopper who waits for nothing asks nothing, and one far back in a line asks rarely. */
function pauseFor({ isPending, order, ticket }: Standing, isDrawDue: boolean): number | false {
  if (isPending) return 1_000;
  if (order?.status === 'awaiting_payment') return 2_000;
  if (ticket?.status === 'waiting') return Math.min(2_000 + 10 * (ticket.rank ?? 0), 30_000);
  if (ticket?.status === 'entered') return isDrawDue && 3_000;
  return order?.status === 'expired' && msUntil(order.payBy) > -LATE_PAYMENT_MS && 5_000;
}

export function useStanding(sale: SaleView) {
  const { asUser } = useShop();
  const isDrawDue = sale.raffle !== null && msUntil(sale.raffle.closesAt) <= 0;
  return useReading<Standing>(
    (last) => asUser((client) => readStanding(client, sale, last)),
    (standing) => pauseFor(standing, isDrawDue),
    isDrawDue,
  );
}
