import { useReport, useShop } from '../core/shop';
import { OpenOrder } from '../order/open-order';
import { Receipt } from '../order/receipt';
import { Notice, Status, Unread } from '../parts/notice';
import { Buying } from './buying';
import { type SaleView, usePhase } from './phase';
import { Room } from './room';
import { isHeld, type Standing, useStanding } from './standing';
import { HeldTicket, Raffle, WaitingList } from './tickets';

const ENDINGS = { cancelled: 'wasCancelled', expired: 'wasExpired', refunded: 'wasRefunded' } as const;

/** Shows a signed-in shopper the step that they are at. */
export function Journey({ sale, allowance }: { sale: SaleView; allowance: number }) {
  const { text } = useShop();
  const { standing, problem } = useStanding(sale, allowance);
  useReport('qiang-order', standing?.order);
  useReport('qiang-ticket', standing?.ticket);
  if (!standing) return <Unread problem={problem} isSmall />;

  const { order, earlier } = standing;
  if (order?.status === 'awaiting_payment') return <OpenOrder key={order.id} order={order} sale={sale} />;
  const paid = order?.status === 'paid' ? order : earlier;
  return (
    <>
      {paid && (
        <div class="panel">
          <Status icon="check" title={text('paid')} isGood />
          <Receipt order={paid} title={sale.title} />
        </div>
      )}
      {order && order.status !== 'paid' && <Notice>{text(ENDINGS[order.status])}</Notice>}
      <NextStep sale={sale} standing={standing} />
    </>
  );
}

function NextStep({ sale, standing }: { sale: SaleView; standing: Standing }) {
  const { text } = useShop();
  const { phase } = usePhase(sale);
  const { order, earlier, ticket, isPending, unitsAllowed } = standing;
  const isPaid = order?.status === 'paid' || earlier !== undefined;
  if (ticket && isHeld(ticket)) return <HeldTicket sale={sale} ticket={ticket} />;
  if (isPaid && (sale.raffle || unitsAllowed <= 0 || phase !== 'open')) return null;
  if (ticket?.status === 'lost') return <Notice>{text('ticketLost')}</Notice>;
  if (phase === 'ended' && !isPending) return order ? null : <Notice>{text('ended')}</Notice>;
  if (unitsAllowed <= 0) return <Notice>{text('atLimit')}</Notice>;
  if (sale.raffle) return <Raffle sale={sale} ticket={ticket} />;
  if (sale.roomId) return <Room key={sale.roomId} id={sale.roomId} sale={sale} standing={standing} />;
  if (sale.waitingList && phase === 'sold_out' && !isPending)
    return <WaitingList sale={sale} ticket={ticket} />;
  return <Buying sale={sale} standing={standing} />;
}
