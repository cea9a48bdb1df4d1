import { Injectable } from '@nestjs/common';
import {
  type LockedOrders,
  moreThanHeld,
  ORDERS_PER_BATCH,
  type OrderStep,
  OrderStepsService,
  saleOfStep,
  totalOf,
  WALLET,
  wasPaid,
  whyNotRefundable,
} from '../orders';
import {
  type Answer,
  Batching,
  byId,
  type CreatingBatch,
  invalid,
  isAlias,
  keyed,
  type Keyed,
  type LoggedAction,
  present,
  Refusal,
  refuse,
  refuseField,
  type Result,
  type Tx,
} from '../platform';
import { type NewRefunds, RefundIssuer } from './refund-issuer';
import type { RefundDto } from './refunds.dto';
import { RefundsRepository } from './refunds.repository';
import { RefundsService } from './refunds.service';
import type { RefundView } from './refunds.view';

interface RefundRequest extends OrderStep, Keyed, LoggedAction {
  dto: RefundDto;
}

const orderIdOf = ({ order }: RefundRequest) => order.id;

/** Refunds paid orders, as operators ask. After a sale that went wrong they ask for all at once. */
@Injectable()
export class OrderRefundsService {
  private readonly restocking = this.steps.queue(
    'restock',
    keyed(async (tx, requests: RefundRequest[]) =>
      this.batchOf(tx, await this.steps.lockWithStock(tx, requests)),
    ),
  );
  /** Money alone frees no unit, so it leaves the sale unlocked. */
  private readonly moneyOnly = this.batching.queue({
    name: 'refund',
    size: ORDERS_PER_BATCH,
    rowOf: orderIdOf,
    homeOf: saleOfStep,
    open: keyed(async (tx, requests: RefundRequest[]) =>
      this.batchOf(tx, await this.steps.lock(tx, requests.map(orderIdOf))),
    ),
  });

  constructor(
    private readonly batching: Batching,
    private readonly steps: OrderStepsService,
    private readonly refunds: RefundsRepository,
    private readonly refundsService: RefundsService,
    private readonly issuer: RefundIssuer,
  ) {}

  async request(orderId: string, request: Omit<RefundRequest, 'order'>): Promise<Result<Answer<RefundView>>> {
    const order = await this.steps.find(orderId);
    if (order instanceof Refusal) return order;
    return (request.dto.restockQuantity ? this.restocking : this.moneyOnly).add({ ...request, order });
  }

  private async batchOf(tx: Tx, orders: LockedOrders): Promise<CreatingBatch<RefundRequest, RefundView>> {
    const paidFromWallets = orders.all.filter((order) => orders.paymentOf(order)?.provider === WALLET);
    await this.issuer.skipBusyWallets(tx, paidFromWallets);
    const refunds = this.issuer.begin(tx);
    return {
      create: (request, id) => refundOrder(orders, refunds, request, id),
      recall: async (ids) => {
        const view = await this.refundsService.viewerOf(tx, await this.refunds.findAll(tx, ids));
        const reread = byId(await this.refunds.findAll(tx, ids));
        return (id) => view(present(reread.get(id)));
      },
      async write() {
        orders.write();
        await refunds.write();
      },
    };
  }
}

function refundOrder(
  orders: LockedOrders,
  refunds: NewRefunds,
  { order: ref, dto }: RefundRequest,
  id: string,
): Result<RefundView> {
  const order = orders.get(ref.id);
  const payment = orders.paymentOf(order);
  if (!payment) return refuse('invalid_state', `The order is ${wasPaid(order) ? 'free' : order.status}.`);
  if (payment.provider === WALLET && isAlias(order.userId))
    return refuse('invalid_state', 'The buyer was erased, so the wallet that paid is gone.');
  const disputed = whyNotRefundable(payment);
  if (disputed) return disputed;
  const left = totalOf(order) - order.refundedAmount;
  const held = order.quantity - order.restockedQuantity;
  const amount = dto.amount ?? left;
  const restockQuantity = dto.restockQuantity ?? 0;
  if (amount > left || left === 0) {
    const message = `${left} is left of the payment.`;
    return refuseField('refund_exceeds_payment', 'amount', 'more_than_left', message, { maximum: left });
  }
  if (restockQuantity > held) return moreThanHeld('restockQuantity', held);
  if (dto.amount === undefined && restockQuantity > 0 && restockQuantity < held)
    return invalid('amount', 'required', `must be given to restock only some of the order's ${held} units`);

  orders.addRefund(order, amount);
  if (restockQuantity > 0) orders.restock(order, restockQuantity);
  const { userId } = order;
  return refunds.add({ id, userId, amount, cause: 'requested', payment, restockQuantity, note: dto.note });
}
