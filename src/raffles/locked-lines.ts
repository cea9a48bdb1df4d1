import { newOrder, Order } from '../orders';
import { type Code, newId, present } from '../platform';
import { type Buyer, LockedStock, nameOfBuyer, Sale, takesTickets } from '../seckill';
import { Rank, type RankedTicket, Ticket } from './ticket.entities';

export class LineChanges {
  readonly tickets = new Set<RankedTicket>();
  readonly ranks: Rank[] = [];
  readonly orders: Order[] = [];
}

/** Sales under their row locks, with some users' tickets. It is the only code that changes a ticket, all in memory. */
export class LockedLines {
  private readonly changes = new LineChanges();
  readonly write = () => this.store(this.changes);

  /** `tickets` and `openOrders` are by `nameOfBuyer`. */
  constructor(
    readonly stock: LockedStock,
    private readonly tickets: Map<string, RankedTicket>,
    private readonly openOrders: Map<string, Order>,
    private readonly store: (changes: LineChanges) => void,
  ) {}

  ticketOf(user: Buyer): RankedTicket | undefined {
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
  join({ saleId, userId }: Buyer, metadata: string | null, now: Date): RankedTicket {
    const sale = this.saleOf({ saleId });
    const { id, createdAt } = this.ticketOf({ saleId, userId }) ?? { id: newId(now), createdAt: now };
    sale.ticketCount++;
    const rank = sale.raffleClosesAt ? null : sale.ticketCount;
    const standing = {
      state: 'waiting',
      reason: null,
      orderId: null,
      boughtBefore: boughtIn(sale),
      boughtAfter: null,
    } as const;
    const ticket = { saleId, id, userId, ...standing, metadata, createdAt, rank };
    if (rank) this.changes.ranks.push({ saleId, number: rank, ticketId: id });
    this.stock.countWaiting(saleId, 1);
    this.tickets.set(nameOfBuyer(ticket), ticket);
    this.changes.tickets.add(ticket);
    return ticket;
  }

  withdraw(ticket: RankedTicket, now: Date): void {
    const sale = this.saleOf(ticket);
    const isUnlisted = takesTickets(sale, now);
    if (isUnlisted) sale.ticketCount--;
    this.leave(ticket, isUnlisted ? 'unlisted' : 'withdrawn');
  }

  /** Gives the next rank its turn. That is an offer of a free unit, unless it has withdrawn or must be passed over. */
  takeTurn(ticket: RankedTicket, isBlocked: boolean, now: Date): void {
    this.saleOf(ticket).reachedRank = present(ticket.rank);
    this.stock.countWaiting(ticket.saleId, 0);
    if (ticket.state !== 'waiting') return;
    ticket.reason = isBlocked ? 'blocked' : (this.whyNoUnitFor(ticket) ?? null);
    this.leave(ticket, ticket.reason ? 'passed_over' : 'offered');
    if (!ticket.reason) ticket.orderId = this.order(ticket, now).id;
  }

  private order(ticket: RankedTicket, now: Date): Order {
    const { saleId, id, userId, metadata } = ticket;
    const sale = this.saleOf(ticket);
    const units = { saleId, userId, purchaseId: id, quantity: 1 };
    const paid = this.openOrders.get(nameOfBuyer(ticket));
    if (paid) this.stock.closePaid(paid);
    this.stock.reserve(units, now.getTime());
    const ask = { quantity: 1, metadata: metadata ?? undefined };
    // It is dated by `stockAt`, which never goes back, so offers are in order whichever workers made them.
    const order = newOrder({ id, userId, ask }, sale, sale.price, sale.stockAt);
    if (order.status === 'paid') this.stock.confirm(units);
    sale.offerCount++;
    this.changes.orders.push(order);
    return order;
  }

  private leave(ticket: RankedTicket, state: Ticket['state']): void {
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
