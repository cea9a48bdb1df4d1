import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import {
  eventsOfNew,
  newOrder,
  type Order,
  OrdersRepository,
  PurchasesRepository,
  totalOf,
  wasPaid,
} from '../orders';
import { PayoutStepsService } from '../payouts';
import { Database, present, Refusal, refuse, type Result, timeOfId, toJsonText, type Tx } from '../platform';
import { idInNumber, Providers, ProviderTasksRepository } from '../providers';
import { InventoryService, type Sale } from '../seckill';
import { TopUpStepsService } from '../top-ups';
import { Ledger } from '../wallets';
import type { LostRecord } from './lost-records';
import { chargeOf, type Stray, strayTask } from './stray.entity';
import { StraySettlingService } from './stray-settling.service';
import { StraysService } from './strays.service';

const NO_RECORD = refuse('invalid_state', 'Qiang does not know whose it is. Give --events, or --user.');
const PAID_BACK = refuse('invalid_state', 'Some of it has been refunded, or may have been. Refund the rest.');
const WALLET_IS_SHORT = refuse(
  'insufficient_funds',
  'Its wallet has less to withdraw than was paid out. Deposit what the restore took from it, and try again.',
);

/** Puts a lost order, top-up or payout back into the books, under its old id and by the usual rules. */
@Injectable()
export class ReinstatingService {
  constructor(
    private readonly database: Database,
    private readonly strays: StraysService,
    private readonly settling: StraySettlingService,
    private readonly inventory: InventoryService,
    private readonly orders: OrdersRepository,
    private readonly purchases: PurchasesRepository,
    private readonly ledger: Ledger,
    private readonly topUps: TopUpStepsService,
    private readonly payouts: PayoutStepsService,
    private readonly providers: Providers,
    private readonly taskRows: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

  async reinstate(found: Stray, record: LostRecord | undefined): Promise<Result<Stray>> {
    if (found.kind === 'payout') return record ? this.reinstatePayout(found, record) : NO_RECORD;
    const id = idInNumber(found.number);
    const isTopUp = (await this.topUps.read(id)) !== undefined;
    if (isTopUp) return refuse('invalid_state', 'Its top-up has another payment. Refund it.');
    const hasOrder = (await this.database.session((sql) => this.orders.find(sql, id))) !== undefined;
    if (!hasOrder && !record) return NO_RECORD;
    return this.settling.settle(found, async (stray, tx, hasRefund) => {
      if (stray.attempt > 0 || (hasRefund && !hasOrder)) return PAID_BACK;
      const lost = hasOrder ? undefined : record;
      if (lost && !lost.saleId) return this.addTopUp(tx, stray, lost);
      stray.status = 'reinstating';
      this.taskRows.queueSet(tx, [strayTask(stray)]);
      return lost && this.addOrder(tx, stray, lost, present(lost.saleId));
    });
  }

  /** The order awaits payment, and the stray's task pays it. */
  private async addOrder(tx: Tx, stray: Stray, record: LostRecord, saleId: string): Promise<Refusal | void> {
    const buyer = { saleId, userId: record.userId };
    const locked = await this.inventory.lock(tx, [buyer]);
    const stock = locked.of(saleId);
    if (!stock) return refuse('not_found', 'Its sale is not in the books.');
    const order = lostOrder(stray, record, stock.sale, tx.now);
    if (order instanceof Refusal) return order;

    const purchaseId = locked.holdingOf(buyer)?.openPurchaseId;
    const open =
      purchaseId && (await this.purchases.ordersOf(tx, [{ ...buyer, purchaseId }])).get(purchaseId);
    if (open && !wasPaid(open))
      return refuse(
        'purchase_in_progress',
        `Its buyer's order ${open.id} awaits payment. Cancel that first.`,
      );
    if (open) locked.closePaid(open);
    if (!locked.mayRetake(order, 0, tx.now.getTime()))
      return refuse(
        'sold_out',
        "The sale is closed, has too few free units, or the buyer's limit is reached.",
      );

    locked.reserve(order, tx.now.getTime());
    locked.changes.toPush.add(stock);
    this.inventory.write(tx, locked);
    this.purchases.queueInsert(tx, [order], []);
    this.outbox.emit(tx, eventsOfNew([order]));
  }

  private async addTopUp(tx: Tx, stray: Stray, { userId }: LostRecord): Promise<void> {
    const { changes, write } = this.topUps.begin(tx, await this.ledger.lockOrCreate(tx, [{ userId }]));
    const { provider, amount } = stray;
    const channel = present(Object.keys(present(this.providers.find(provider)).channels)[0]);
    const terms = {
      id: idInNumber(stray.number),
      userId,
      provider,
      channel,
      amount,
      openId: null,
      expiresAt: tx.now,
    };
    changes.pay(changes.create(terms), chargeOf(stray));
    write();
    stray.status = 'reinstated';
  }

  /** Takes from the wallet what the provider has paid out. */
  private async reinstatePayout(
    { id, provider, number, amount }: Stray,
    { userId }: LostRecord,
  ): Promise<Result<Stray>> {
    const state = await this.providers.ask(provider, 'find a payout', ({ payouts }) =>
      payouts.find({ number, amount, account: '', name: null, attempt: 1 }),
    );
    return this.strays.decide(id, async (stray, tx) => {
      if (!state || state.status === 'failed')
        return refuse('invalid_state', 'The provider has not paid it. Dismiss it.');
      if (state.status !== 'completed')
        return refuse('invalid_state', 'It is still under way at the provider.');
      const { changes, write } = this.payouts.begin(tx, await this.ledger.lock(tx, [{ userId }]));
      const terms = { id, userId, provider, amount: state.amount ?? amount, account: null, name: null };
      const payout = changes.create({ ...terms, status: 'pending' });
      if (payout instanceof Refusal) return WALLET_IS_SHORT;
      changes.clearToSend(payout);
      changes.noteState(payout, state);
      write();
      return void (stray.status = 'reinstated');
    });
  }
}

/** Whatever the payment has above or below the units and the delivery becomes the order's adjustment. */
function lostOrder({ number, amount }: Stray, record: LostRecord, sale: Sale, now: Date): Result<Order> {
  const { userId, unitPrice = sale.price, quantity = amount / unitPrice, delivery, metadata } = record;
  if (!Number.isInteger(quantity))
    return refuse('invalid_state', "Its amount is no multiple of the sale's price. Give --quantity.");
  if (delivery ? !delivery.option : sale.delivery !== null)
    return refuse('order_incomplete', 'Its delivery is known only from its order.paid event. Give --events.');
  if (unitPrice === 0 && !delivery) return refuse('invalid_state', 'The sale is free.');
  const id = idInNumber(number);
  const order: Order = {
    ...newOrder({ id, userId, ask: { quantity } }, sale, unitPrice, now),
    ...{
      id,
      createdAt: timeOfId(id),
      metadata: metadata ? toJsonText(metadata) : null,
      deliveryStatus: null,
    },
    ...(delivery && {
      deliveryStatus: delivery.status === 'chosen' ? 'chosen' : 'approved',
      deliveryOption: delivery.option,
      deliveryTitle: delivery.title,
      deliveryFee: delivery.fee,
      deliveryVersion: delivery.version,
      address: delivery.address && toJsonText(delivery.address),
    }),
  };
  return { ...order, adjustment: amount - totalOf(order) };
}
