import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { type NumberedTicket, TicketsRepository } from '../lines';
import { eventsOfNew, Order, PurchasesRepository } from '../orders';
import { type Locking, present, Tx, underLock } from '../platform';
import { type Buyer, InventoryService, LockedStock } from '../seckill';
import { LineChanges, LockedLines } from './locked-lines';
import { ticketView } from './raffles.view';

/**
 * Locks raffles and sales that have a waiting list, with some users' tickets, and stores the changes: for taking a
 * ticket, withdrawing one and making offers.
 */
@Injectable()
export class LinesService {
  constructor(
    private readonly inventory: InventoryService,
    private readonly tickets: TicketsRepository,
    private readonly purchases: PurchasesRepository,
    private readonly outbox: Outbox,
  ) {}

  lock(tx: Tx, users: Buyer[]): Locking<LockedLines> {
    return underLock(
      this.inventory.lock(tx, users),
      [this.tickets.ofUsers(tx, users)],
      async (stock, tickets) => {
        const buyers = users.filter((user) => stock.holdingOf(user)?.openPurchaseId);
        const openOrders =
          buyers.length > 0 ? await this.purchases.openOrdersOf(tx, buyers) : new Map<string, Order>();
        return new LockedLines(stock, tickets, openOrders, (changes) => this.write(tx, stock, changes));
      },
    );
  }

  private write(tx: Tx, stock: LockedStock, { tickets, joined, orders }: LineChanges): void {
    const offered = [...tickets].filter(({ state }) => state === 'offered');
    const viewOf = (ticket: NumberedTicket) =>
      ticketView(ticket, present(stock.of(ticket.saleId)).sale, tx.now);
    this.inventory.write(tx, stock);
    this.tickets.queueSave(tx, tickets, joined);
    this.purchases.queueInsert(tx, orders, []);
    this.outbox.emit(tx, { ...eventsOfNew(orders), 'ticket.offered': offered.map(viewOf) });
  }
}
