import { newTicket, type NumberedTicket, Ticket } from '../lines';
import { newOrder, Order } from '../orders';
import { type Code, present } from '../platform';
import { type Buyer, LockedStock, nameOfBuyer, Sale, takesTickets } from '../seckill';

export class LineChanges {
  readonly tickets = new Set<NumberedTicket>();
  readonly joined: NumberedTicket[] = [];
  readonly orders: Order[] = [];
}

/** Sales under their row locks, with some users' tickets. It changes those tickets, all in memory. */
export class LockedLines {
  private readonly changes = new LineChanges();
  readonly write = () => this.store(this.changes);

  /** `tickets` and `openOrders` are by `nameOfBuyer`. */
  constructor(
    readonly stock: LockedStock,
    private readonly tickets: Map<string, NumberedTicket>,
    private readonly openOrders: Map<string, Order>,
    private readonly store: (changes: LineChanges) => void,
  ) {}

  ticketOf(user: Buyer): NumberedTicket | undefined {
    return this.tickets.get(nameOfBuyer(user));
  }

  /** Why the user could not be given one more unit now. */
  whyNoUnitFor(user: Buyer): Code | undefined {
    const open = this.openOrders.get(nameOfBuyer(user));
    const held = (this.stock.holdingOf(user)?.paidUnits ?? 0) + (open?.quantity ?? 0);
    if (open?.status === 'awaiting_payment') return 'purchase_in_progress';
    const isWithinQuota = this.stock.isWithinQuota({ ...user, quantity: 1 });
    return held < this.saleOf(user).perUserLimit && isWithinQuota ? undefined : 'limit_reached';
  }

  /** One who withdrew from a raffle gets the same ticket id back, so that nobody can try for a luckier one. */
  join(user: Buyer, metadata: string | null, now: Date): NumberedTicket {
    const [sale, earlier] = [this.saleOf(user), this.ticketOf(user)];
    const ticket = Object.assign(newTicket(user, earlier, now), { metadata, boughtBefore: boughtIn(sale) });
    sale.ticketCount++;
    if (!sale.raffleClosesAt) ticket.number = sale.ticketCount;
    else if (earlier) ({ id: ticket.id, rejoins: ticket.rejoins, createdAt: ticket.createdAt } = earlier);
    this.stock.countWaiting(user.saleId, 1);
    this.changes.joined.push(ticket);
    this.tickets.set(nameOfBuyer(ticket), ticket);
    this.changes.tickets.add(ticket);
    return ticket;
  }

  withdraw(ticket: NumberedTicket, now: Date): void {
    const sale = this.saleOf(ticket);
    const isUnlisted = takesTickets(sale, now);
    if (isUnlisted) sale.ticketCount--;
    this.leave(ticket, isUnlisted ? 'unlisted' : 'withdrawn');
  }

  /** Gives the next rank its turn. That is an offer of a free unit, unless it has withdrawn or must be passed over. */
  takeTurn(ticket: NumberedTicket, isBlocked: boolean, now: Date): void {
    this.saleOf(ticket).reachedRank = present(ticket.number);
    this.stock.countWaiting(ticket.saleId, 0);
    if (ticket.state !== 'waiting') return;
    ticket.reason = isBlocked ? 'blocked' : (this.whyNoUnitFor(ticket) ?? null);
    this.leave(ticket, ticket.reason ? 'passed_over' : 'offered');
    if (ticket.reason) return;
    ({ id: ticket.orderId, status: ticket.orderStatus } = this.order(ticket, now));
  }

  private order(ticket: NumberedTicket, now: Date): Order {
    const { saleId, id, userId, metadata } = ticket;
    const sale = this.saleOf(ticket);
    const units = { saleId, userId, purchaseId: id, quantity: 1 };
    const paid = this.openOrders.get(nameOfBuyer(ticket));
    if (paid) this.stock.closePaid(paid);
    this.stock.reserve(units, now.getTime());
    const ask = { quantity: 1, metadata: metadata ?? undefined };
    // This time never goes back, so offers are in order whichever workers made them.
    sale.lastOfferAt = new Date(Math.max(+now, +sale.stockAt, +(sale.lastOfferAt ?? 0)));
    const order = newOrder({ id, userId, ask }, sale, sale.price, sale.lastOfferAt);
    if (order.status === 'paid') this.stock.confirm(units);
    sale.offerCount++;
    this.changes.orders.push(order);
    return order;
  }

  private leave(ticket: NumberedTicket, state: Ticket['state']): void {
    ticket.state = state;
    ticket.boughtAfter = boughtIn(this.saleOf(ticket));
    this.stock.countWaiting(ticket.saleId, -1);
    this.changes.tickets.add(ticket);
  }

  private saleOf({ saleId }: Pick<Buyer, 'saleId'>): Sale {
    return present(this.stock.of(saleId)).sale;
  }
}

const boughtIn = ({ taken, offerCount }: Sale) => taken - offerCount;
