import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Counter } from 'prom-client';
import { ORDERS_PER_BATCH, OrderStepsService, type Payment, PaymentsRepository } from '../orders';
import { type Batch, Batching, byId, Clock, Database, present, traced, type Tx } from '../platform';
import {
  type Dispute,
  Providers,
  ProviderTasks,
  ProviderTasksRepository,
  type Task,
  type TaskOutcome,
} from '../providers';

/** An open dispute is asked about this often, in case the news of its end is lost. */
const LOOK_AGAIN_MS = 86_400_000;

const disputes = new Counter({
  name: 'qiang_disputes_total',
  help: 'Disputes of payments that were opened, won or lost.',
  labelNames: ['status'],
});
for (const status of ['open', 'won', 'lost']) disputes.inc({ status }, 0);

interface Sighting {
  payment: Payment;
  dispute: Dispute;
  askedAt: Date;
}

/** Follows the disputes of payments that Qiang collected. */
@Injectable()
export class DisputesService implements OnModuleInit {
  private readonly sightings = this.batching.queue({
    name: 'dispute',
    size: ORDERS_PER_BATCH,
    rowOf: ({ payment }: Sighting) => payment.orderId,
    homeOf: ({ payment }: Sighting) => payment.saleId,
    open: (tx, sightings) => this.open(tx, sightings),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly clock: Clock,
    private readonly orders: OrderStepsService,
    private readonly payments: PaymentsRepository,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
    private readonly taskRows: ProviderTasksRepository,
  ) {}

  onModuleInit(): void {
    this.tasks.handle('dispute', (task) => this.lookAgain(task));
  }

  /** Asks the provider how the payment's dispute stands, if it has one, and stores that. */
  async review(payment: Payment): Promise<void> {
    if (!this.providers.find(payment.provider)?.disputeOf) return;
    const askedAt = this.clock.now();
    const dispute = await this.providers.ask(payment.provider, 'read a dispute', async (each) =>
      each.disputeOf?.(payment),
    );
    if (dispute) await this.sightings.add({ payment, dispute, askedAt });
  }

  private async lookAgain({ id: orderId }: Task): Promise<TaskOutcome> {
    const readOpen = async () =>
      (await this.database.session((sql) => this.payments.ofOrder(sql, orderId))).filter(
        ({ disputeStatus }) => disputeStatus === 'open',
      );
    for (const payment of await readOpen()) await this.review(payment);
    return (await readOpen()).length > 0 ? new Date(Date.now() + LOOK_AGAIN_MS) : 'done';
  }

  private async open(tx: Tx, sightings: Sighting[]): Promise<Batch<Sighting, void>> {
    const orders = await this.orders.lock(
      tx,
      sightings.map(({ payment }) => payment.orderId),
    );
    const payments = byId(
      await this.payments.findAll(
        tx,
        sightings.map(({ payment }) => payment.id),
      ),
    );
    const [changed, tasks] = [new Set<Payment>(), [] as Task[]];
    return {
      decide({ payment: { id, orderId }, dispute: { status, amount, openedAt }, askedAt }) {
        const order = orders.get(orderId);
        const isApplied = order.paymentId === id;
        const payment = present(isApplied ? orders.paymentOf(order) : payments.get(id));
        if (payment.disputeSeenAt && payment.disputeSeenAt > askedAt) return;
        const isNews = payment.disputeStatus !== status || payment.disputedAmount !== amount;
        const fields = { disputeStatus: status, disputedAmount: amount, disputedAt: openedAt };
        changed.add(Object.assign(payment, fields, { disputeSeenAt: askedAt }));
        if (!isNews) return;
        if (isApplied) orders.emit('order.disputed', order);
        if (status === 'open')
          tasks.push(
            traced({
              ownerId: order.saleId,
              id: orderId,
              kind: 'dispute',
              provider: payment.provider,
              delayMs: LOOK_AGAIN_MS,
            }),
          );
        tx.afterCommit(() => disputes.inc({ status }));
      },
      write: () => {
        this.payments.queueDisputes(tx, changed);
        this.taskRows.queueSet(tx, tasks);
        orders.write();
      },
    };
  }
}
