import { Injectable } from '@nestjs/common';
import {
  ofOrders,
  ORDERS_PER_BATCH,
  type OrderStep,
  OrderStepsService,
  type OrderView,
  type Payment,
  PaymentsRepository,
  paymentView,
  type PaymentView,
  WALLET,
} from '../orders';
import {
  type ActionLogWriter,
  type Batch,
  Batching,
  Database,
  invalid,
  mapPage,
  type Page,
  type Result,
  type Tx,
  underLock,
} from '../platform';
import { type Charge, idInNumber } from '../providers';
import { RefundIssuer } from '../refunds';
import { Ledger } from '../wallets';
import { storedFormsOf } from './new-payment';
import type { PaymentsQuery } from './payments.dto';
import { NeedsStock, type PaymentReport, ReportBatch, type ReportResult } from './report-batch';
import { type Payer, walletPaymentBatch } from './wallet-payment-batch';

const orderIdsOf = (members: { orderId: string }[]) => members.map(({ orderId }) => orderId);

@Injectable()
export class PaymentsService {
  private readonly walletPayments = this.batching.queue({
    name: 'wallet-payment',
    size: ORDERS_PER_BATCH,
    subjectOf: ({ userId }: Payer) => userId,
    rowOf: ({ orderId }: Payer) => orderId,
    homeOf: this.steps.saleOfOrder,
    open: (tx, payers) =>
      underLock(this.steps.lock(tx, orderIdsOf(payers)), [this.ledger.lock(tx, payers)], (orders, wallets) =>
        walletPaymentBatch(tx, orders, wallets),
      ),
  });
  private readonly reports = this.batching.queue({
    name: 'reported-payment',
    size: ORDERS_PER_BATCH,
    rowOf: ({ orderId }: PaymentReport) => orderId,
    homeOf: this.steps.saleOfOrder,
    open: (tx, reports) =>
      underLock(
        this.steps.lock(tx, orderIdsOf(reports)),
        [this.earlierOf(tx, reports)],
        (orders, earlier) => new ReportBatch(tx, orders, this.issuer.begin(tx), earlier),
      ),
  });
  /** Payments made in time for orders that have expired. They take units again, so they alone need the sale's lock. */
  private readonly punctualReports = this.steps.queue(
    'punctual-payment',
    (tx, reports: (PaymentReport & OrderStep)[]) =>
      underLock(
        this.steps.lockWithStock(tx, reports),
        [this.earlierOf(tx, reports)],
        async (orders, earlier) => {
          const mayRetake = await this.steps.retakeRule(tx, orders, reports);
          const batch = new ReportBatch(tx, orders, this.issuer.begin(tx), earlier, mayRetake);
          return batch as Batch<PaymentReport, ReportResult>;
        },
      ),
  );
  /** The payment with this reference, if Qiang collected it. */
  readonly findCollected = this.database.batchedRead(
    async (sql, names: Pick<Payment, 'provider' | 'reference'>[]) => {
      const collected = (await this.payments.ofReferences(sql, names)).filter(({ checkoutId }) => checkoutId);
      return names.map((name) =>
        collected.find(
          ({ provider, reference }) => provider === name.provider && reference === name.reference,
        ),
      );
    },
  );

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly payments: PaymentsRepository,
    private readonly steps: OrderStepsService,
    private readonly issuer: RefundIssuer,
    private readonly ledger: Ledger,
  ) {}

  payFromWallet(payer: Payer): Promise<Result<OrderView>> {
    return this.walletPayments.add(payer);
  }

  async report(report: PaymentReport): Promise<ReportResult> {
    if (report.dto.provider === WALLET)
      return invalid('provider', 'malformed', `must not be ${WALLET}, which is reserved`);
    // A report that moves on to the second queue is logged there, with its final outcome.
    const logAction: ActionLogWriter = (tx, outcome) => {
      if (!(outcome instanceof NeedsStock)) report.logAction?.(tx, outcome);
    };
    const outcome = await this.reports.add({ ...report, logAction });
    return outcome instanceof NeedsStock
      ? this.punctualReports.add({ ...report, order: outcome.order })
      : outcome;
  }

  /** Reports a payment that came through one of Qiang's own checkouts. */
  reportCharge(provider: string, charge: Charge, { onlyIfOpen = false } = {}): Promise<ReportResult> {
    const [orderId, dto] = [idInNumber(charge.checkoutId), { provider, ...charge }];
    return this.report({ orderId, dto, onlyIfOpen, logAction: undefined });
  }

  list(query: PaymentsQuery): Promise<Page<PaymentView>> {
    const filters = { provider: query.provider, orderId: ofOrders(query, 'saleId') };
    return this.database.session(async (sql) =>
      mapPage(await this.payments.page(sql, filters, query), paymentView),
    );
  }

  private earlierOf(tx: Tx, reports: PaymentReport[]): Promise<Payment[]> {
    const references = reports.flatMap(({ dto }) => storedFormsOf(dto));
    return this.payments.ofReferences(tx, references);
  }
}
