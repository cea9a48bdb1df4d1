import { Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { CheckoutsRepository } from '../checkouts';
import { OrderStepsService, PaymentsRepository } from '../orders';
import { PaymentsService } from '../payments';
import { Batching, Clock, Database, Hold, Refusal, refuse, type Result, type Tx } from '../platform';
import { type Charge, idInNumber, isOwnNumber, Providers, ProviderTasks } from '../providers';
import { BooksRepository } from './books.repository';
import { chargeOf, newStray, type Stray, strayTask } from './stray.entity';
import { StraysRepository } from './strays.repository';

/** Keeps the payments that nothing else can place, and changes them under their row locks. */
@Injectable()
export class StraysService implements OnApplicationBootstrap {
  private readonly logger = new Logger(StraysService.name);
  readonly read = this.database.batchedFind((sql, ids) => this.strays.findAll(sql, ids));
  private readonly keepings = this.batching.queue({
    name: 'stray',
    size: 500,
    open: (tx, strays: Stray[]) =>
      Promise.resolve({ decide: () => undefined, write: () => this.strays.queueKeep(tx, strays) }),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly clock: Clock,
    private readonly hold: Hold,
    private readonly strays: StraysRepository,
    private readonly books: BooksRepository,
    private readonly orders: OrderStepsService,
    private readonly checkouts: CheckoutsRepository,
    private readonly paymentRows: PaymentsRepository,
    private readonly payments: PaymentsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
  ) {}

  /** It listens last, after every feature that may know the payment. */
  onApplicationBootstrap(): void {
    this.providers.listen(async (provider, notice) => {
      if ('charge' in notice) return this.receive(provider, notice.charge);
      const stray = 'refundNumber' in notice && (await this.read(idInNumber(notice.refundNumber)));
      if (stray) await this.tasks.wake(strayTask(stray));
      return Boolean(stray);
    });
  }

  keep(stray: Stray): Promise<void> {
    return this.keepings.add(stray);
  }

  /** Gives the payment to its order, which it pays or from which it is refunded. It is safe to repeat. */
  async report(stray: Stray): Promise<Refusal | undefined> {
    const order = await this.orders.find(idInNumber(stray.number));
    if (order instanceof Refusal) return order;
    const checkout = { ...stray, saleId: order.saleId, orderId: order.id, id: stray.number };
    await this.database.transaction((tx) => this.books.queuePaidCheckouts(tx, [checkout]));
    const reported = await this.payments.reportCharge(stray.provider, chargeOf(stray));
    return reported instanceof Refusal ? reported : undefined;
  }

  /** An operator's decision, of which a stray takes one. */
  decide(
    id: string,
    act: (stray: Stray, tx: Tx) => Promise<Refusal | void> | Refusal | void,
  ): Promise<Result<Stray>> {
    return this.change(id, async (stray, tx) => {
      if (stray.status !== 'open') return refuse('invalid_state', `It is ${stray.status} already.`);
      // Its notification may have come again, and found its order this time.
      if ((await this.paymentRows.ofReferences(tx, [stray])).length === 0) return act(stray, tx);
      return void (stray.status = 'reinstated');
    });
  }

  change(
    id: string,
    act: (stray: Stray, tx: Tx) => Promise<Refusal | void> | Refusal | void,
  ): Promise<Result<Stray>> {
    return this.database.transaction(async (tx): Promise<Result<Stray>> => {
      const [stray] = await this.strays.lock(tx, [id]);
      if (!stray) return refuse('not_found', 'No stray has this id.');
      const refusal = await act(stray, tx);
      if (refusal) return refusal;
      this.strays.queueSave(tx, stray);
      return stray;
    });
  }

  dismiss(id: string): Promise<Result<Stray>> {
    return this.decide(id, (stray) => void (stray.status = 'dismissed'));
  }

  private async receive(provider: string, charge: Charge): Promise<boolean> {
    if (!isOwnNumber(charge.checkoutId)) return false;
    const stray = newStray('payment', provider, charge, this.clock.now());
    const kept = await this.read(stray.id);
    if (kept && kept.status !== 'open') return true;
    if ((await this.isOurs(stray)) && !(await this.report(stray))) {
      if (kept) await this.decide(stray.id, () => undefined);
    } else if (!kept) {
      await this.keep(stray);
      this.logger.error({ msg: 'A payment has no order. Run `qiang recover`.', provider, ...charge });
    }
    return true;
  }

  /** A shop may number a payment of its own after Qiang's order. But after a restore it is the checkout that is lost. */
  private async isOurs({ number: id, provider }: Stray): Promise<boolean> {
    const order = await this.orders.find(idInNumber(id));
    if (order instanceof Refusal) return false;
    if (this.hold.isOn) return true;
    const found = await this.database.session((sql) =>
      this.checkouts.named(sql, [{ saleId: order.saleId, id }]),
    );
    return found.get(id)?.provider === provider;
  }
}
