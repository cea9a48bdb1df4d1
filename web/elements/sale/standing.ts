import { useRef } from 'preact/hooks';
import { type Client, ignoreNotFound, type Schemas } from 'qiang/client';
import { msUntil } from '../core/clock';
import { useReading } from '../core/reading';
import { useShop } from '../core/shop';
import type { Order } from '../order/receipt';
import type { SaleView } from './phase';

/** What a user has in a sale. It all comes from Qiang, so any page resumes from it. */
interface Holdings {
  ticket?: Schemas['TicketView'];
  /** The one to pay, or else the latest. */
  order?: Order;
  /** The latest of the other orders that are paid. */
  earlier?: Order;
  /** Of all the other orders that are paid. */
  earlierUnits: number;
  /** Whether a purchase was admitted and is not yet committed. */
  isPending: boolean;
  /** Of the latest purchase that is decided. */
  lastPurchaseId?: string;
}

export interface Standing extends Holdings {
  /** How many more the limits let the user buy. */
  unitsAllowed: number;
  /** A winner's order is then read by its id, and does not wait behind a crowd's lists. */
  noteWin: (purchase: Schemas['PurchaseView']) => void;
}

/** A payment that was made in time can still revive an expired order. */
const LATE_PAYMENT_MS = 120_000;

export const paidUnitsOf = (order?: Order) =>
  order?.status === 'paid' ? order.quantity - order.restockedQuantity : 0;

export const isHeld = (ticket?: Schemas['TicketView']) =>
  ticket?.status === 'entered' || ticket?.status === 'waiting';

const orderOf = (client: Client, id: string) => client.get('/v1/orders/{id}', { id });

/** A list is the dearest read, so whatever the user is waiting for is asked for alone until it has moved on. */
async function readHoldings(client: Client, sale: SaleView, last?: Holdings): Promise<Holdings> {
  const { id } = sale;
  if (last?.order?.status === 'awaiting_payment') {
    const order = await orderOf(client, last.order.id);
    if (order.status === 'awaiting_payment' || (order.status === 'paid' && !last.ticket))
      return { ...last, order };
  }
  // The ticket comes first, so that one which is offered always has its order.
  const hasTickets = sale.raffle !== null || sale.waitingList;
  const ticket = hasTickets
    ? await client.get('/v1/sales/{id}/tickets/me', { id }).catch(ignoreNotFound)
    : undefined;
  if (last && isHeld(ticket)) return { ...last, ticket };

  const { items } = await client.get('/v1/sales/{id}/purchases', { id, query: { limit: 100 } });
  const latest =
    items.find(({ status }) => status === 'awaiting_payment') ?? items.find(({ orderId }) => orderId);
  const others = items.filter((each) => each.status === 'paid' && each !== latest);
  return {
    ticket,
    order: latest?.orderId ? await orderOf(client, latest.orderId) : undefined,
    earlier: others[0]?.orderId ? await orderOf(client, others[0].orderId) : undefined,
    earlierUnits: others.reduce((units, { quantity }) => units + quantity, 0),
    isPending: items.some(({ status }) => status === 'pending'),
    lastPurchaseId: items.find(({ status }) => status !== 'pending')?.id,
  };
}

function withNewOrder(last: Holdings, order: Order): Holdings {
  const earlier = last.order?.status === 'paid' ? last.order : last.earlier;
  const earlierUnits = last.earlierUnits + paidUnitsOf(last.order);
  return { ...last, order, earlier, earlierUnits, isPending: false, lastPurchaseId: order.purchaseId };
}

/** A shopper who waits for nothing asks nothing, and one far back in a line asks rarely. */
function pauseFor({ isPending, order, ticket }: Holdings, isDrawn: boolean): number | false {
  if (isPending) return 1_000;
  if (order?.status === 'awaiting_payment') return 2_000;
  if (ticket?.status === 'waiting') return Math.min(2_000 + 10 * (ticket.rank ?? 0), 60_000);
  if (ticket?.status === 'entered') return isDrawn && 3_000;
  return order?.status === 'expired' && msUntil(order.payBy) > -LATE_PAYMENT_MS && 5_000;
}

/** Entrants follow the draw by its public view, which a CDN can serve. */
function useIsDrawn({ id, raffle, status }: SaleView): boolean {
  const { anyone } = useShop();
  const isDue = raffle !== null && (status === 'ended' || msUntil(raffle.closesAt) <= 0);
  const { data: isDrawn = false } = useReading(
    async () =>
      isDue && ['drawn', 'closed'].includes((await anyone.get('/v1/sales/{id}/raffle', { id })).status),
    (isOver) => isDue && !isOver && 3_000,
    isDue,
  );
  return isDrawn;
}

/** `allowance` is what a promotion's limit leaves for this sale. */
export function useStanding(sale: SaleView, allowance: number) {
  const { asUser } = useShop();
  const isDrawn = useIsDrawn(sale);
  const wonId = useRef<string | null>(null);
  async function load(client: Client, last?: Holdings) {
    if (!last || !wonId.current || wonId.current === last.order?.id) return readHoldings(client, sale, last);
    return withNewOrder(last, await orderOf(client, wonId.current));
  }
  const { data, problem } = useReading<Holdings>(
    (last) => asUser((client) => load(client, last)),
    (holdings) => pauseFor(holdings, isDrawn),
    isDrawn,
  );
  if (data?.order?.id === wonId.current) wonId.current = null;
  const standing: Standing | undefined = data && {
    ...data,
    unitsAllowed: Math.min(sale.perUserLimit, allowance) - data.earlierUnits - paidUnitsOf(data.order),
    noteWin: ({ orderId }) => void (wonId.current = orderId),
  };
  return { standing, problem };
}
