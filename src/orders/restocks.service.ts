import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import {
  type Answer,
  type CreatingBatch,
  keyed,
  type Keyed,
  type LoggedAction,
  Refusal,
  refuse,
  type Result,
  timeOfId,
  traced,
  type Tx,
} from '../platform';
import { moreThanHeld, type Restock, wasPaid } from './order.entities';
import { type OrderStep, OrderStepsService } from './order-steps.service';
import { OrdersRepository } from './orders.repository';
import type { RestockView } from './orders.view';

interface RestockRequest extends OrderStep, Keyed, LoggedAction {
  quantity: number;
}

/** Puts a paid order's units back on sale with no refund, as when the goods are inspected after the money went back. */
@Injectable()
export class RestocksService {
  private readonly restocks = this.steps.queue(
    'restock-only',
    keyed((tx, requests: RestockRequest[]) => this.open(tx, requests)),
  );

  constructor(
    private readonly orders: OrdersRepository,
    private readonly steps: OrderStepsService,
    private readonly outbox: Outbox,
  ) {}

  async restock(
    orderId: string,
    request: Omit<RestockRequest, 'order'>,
  ): Promise<Result<Answer<RestockView>>> {
    const order = await this.steps.find(orderId);
    return order instanceof Refusal ? order : this.restocks.add({ ...request, order });
  }

  private async open(
    tx: Tx,
    requests: RestockRequest[],
  ): Promise<CreatingBatch<RestockRequest, RestockView>> {
    const orders = await this.steps.lockWithStock(tx, requests);
    const added: Restock[] = [];
    return {
      create(request, id) {
        const order = orders.get(request.order.id);
        const held = order.quantity - order.restockedQuantity;
        if (!wasPaid(order)) return refuse('invalid_state', `The order is ${order.status}.`);
        if (request.quantity > held) return moreThanHeld('quantity', held);
        const restock = restockOf(id, request);
        orders.restock(order, request.quantity);
        added.push(traced(restock));
        return restock;
      },
      // A restock never changes, so its id and the repeated request tell all of it.
      recall: () => Promise.resolve(restockOf),
      write: () => {
        this.orders.queueRestocks(tx, added);
        this.outbox.emit(tx, { 'restock.created': added });
        orders.write();
      },
    };
  }
}

function restockOf(id: string, { order, quantity }: RestockRequest): Restock {
  return { id, orderId: order.id, saleId: order.saleId, quantity, createdAt: timeOfId(id) };
}
