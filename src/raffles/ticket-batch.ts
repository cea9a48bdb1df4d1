import { gateRefusal } from '../gate';
import { type Entrant, MAX_REJOINS, type NumberedTicket } from '../lines';
import { isEligible, SHUT } from '../orders';
import { Answer, type Batch, Refusal, refuse, type Result, Tx } from '../platform';
import { type Buyer, Sale, Stock, takesTickets } from '../seckill';
import { LockedLines } from './locked-lines';
import { TicketView, ticketView } from './raffles.view';

/** The most tickets in one sale, since a draw holds all their ids in memory. */
const MAX_TICKETS = 3_000_000;

type TicketOptions = Entrant & { metadata: string | null };

export interface TicketRequest extends Buyer {
  /** Without it, the user withdraws. */
  ask?: TicketOptions;
}

export type Ticketed = Result<Answer<TicketView | undefined>>;

/** Users' requests for tickets and their withdrawals, decided in order under their sales' row locks. */
export class TicketBatch implements Batch<TicketRequest, Ticketed> {
  constructor(
    private readonly tx: Tx,
    private readonly lines: LockedLines,
  ) {}

  decide({ ask, ...user }: TicketRequest): Ticketed {
    const stock = this.lines.stock.of(user.saleId);
    if (!stock) return refuse('not_found');
    if (ask) return this.take(stock, user, ask);
    return stock.sale.roomId ? refuse('not_found') : this.withdraw(user);
  }

  write(): void {
    this.lines.write();
  }

  private take(stock: Stock, user: Buyer, ask: TicketOptions): Ticketed {
    const { now } = this.tx;
    const earlier = this.lines.ticketOf(user);
    if (earlier && !stock.sale.roomId && !makesWay(earlier, stock.sale))
      return new Answer(200, ticketView(earlier, stock.sale, now));
    const refusal = this.whyNoTicket(stock, user, ask);
    if (refusal) return refusal;
    return new Answer(201, ticketView(this.lines.join(user, ask.metadata, now), stock.sale, now));
  }

  private whyNoTicket(stock: Stock, user: Buyer, ask: TicketOptions): Refusal | undefined {
    const [{ sale }, { now }] = [stock, this.tx];
    const status = stock.status(now.getTime(), ask.groups);
    if (!stock.isVisible(now.getTime())) return refuse('not_found');
    if (!sale.raffleClosesAt && !sale.waitingListAt)
      return refuse('invalid_state', 'The sale has no raffle and no waiting list.');
    if (!isEligible(ask, sale.groupName)) return refuse('not_eligible');
    if (sale.raffleClosesAt && !takesTickets(sale, now)) return refuse('ended', 'The raffle has closed.');
    if (status !== 'open') return refuse(SHUT[status]);
    const reason = this.lines.whyNoUnitFor(user);
    if (reason) return refuse(reason);
    if (sale.waitingListAt && sale.waitingCount === 0 && stock.available(now.getTime()) > 0)
      return refuse('not_sold_out');
    if ((this.lines.ticketOf(user)?.rejoins ?? 0) >= MAX_REJOINS) return refuse('too_many_attempts');
    if (sale.ticketCount >= MAX_TICKETS)
      return refuse('sold_out', `A sale takes at most ${MAX_TICKETS} tickets.`);
    return sale.challengedAt && !ask.proved ? gateRefusal('challenge_required', ask) : undefined;
  }

  private withdraw(user: Buyer): Ticketed {
    const ticket = this.lines.ticketOf(user);
    if (!ticket) return refuse('not_found');
    if (ticket.state === 'offered')
      return refuse('invalid_state', 'The ticket has had its offer. Cancel the order instead.');
    if (ticket.state === 'waiting') this.lines.withdraw(ticket, this.tx.now);
    return new Answer(204, undefined);
  }
}

/** Whether its user gets a new ticket by asking again. After a raffle's close nobody does. */
function makesWay({ state, orderStatus }: NumberedTicket, { raffleClosesAt }: Sale): boolean {
  if (raffleClosesAt) return state === 'unlisted';
  return state === 'offered' ? orderStatus === 'cancelled' || orderStatus === 'expired' : state !== 'waiting';
}
