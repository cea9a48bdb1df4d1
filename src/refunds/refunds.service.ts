import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { Outbox } from '../events';
import { ofOrders, PaymentsRepository } from '../orders';
import {
  Batching,
  byId,
  Database,
  idsOf,
  mapPage,
  type Page,
  refuse,
  type Result,
  type Sql,
} from '../platform';
import { ProviderTasksRepository } from '../providers';
import { type RefundReport, RefundReportBatch } from './refund-report-batch';
import type { Refund } from './refund.entity';
import type { AdminRefundsQuery } from './refunds.dto';
import { RefundsRepository } from './refunds.repository';
import { type OwedView, refundView, type RefundView } from './refunds.view';

const READ_TIMEOUT_MS = 5_000;
const REPORTS_PER_BATCH = 500;

@Injectable()
export class RefundsService {
  private readonly read = this.database.batchedFind((sql, ids) => this.refunds.findAll(sql, ids));

  /** How refunds ended at their providers. */
  private readonly reports = this.batching.queue({
    name: 'refund-report',
    size: REPORTS_PER_BATCH,
    rowOf: ({ id }: RefundReport) => id,
    homeOf: async ({ id }: RefundReport) => (await this.read(id))?.subjectId ?? '',
    open: async (tx, reports) => {
      const locked = await this.refunds.lock(tx, idsOf(reports));
      const details = await this.detailsOf(tx, locked);
      return new RefundReportBatch(tx, this.refunds, this.tasks, this.outbox, byId(locked), ...details);
    },
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly refunds: RefundsRepository,
    private readonly payments: PaymentsRepository,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

  find(id: string): Promise<Result<RefundView>> {
    return this.database.snapshot(async (sql) => {
      const refund = await this.refunds.find(sql, id);
      return refund ? (await this.viewerOf(sql, [refund]))(refund) : refuse('not_found');
    }, READ_TIMEOUT_MS);
  }

  list(query: AdminRefundsQuery): Promise<Page<RefundView>> {
    const { userId, status, packetId, paymentReference } = query;
    // A host's own loop pays whatever is listed as owed.
    const { automatic = status === 'pending' || status === 'failed' ? 'false' : 'any' } = query;
    const attempt = { true: MoreThan(0), false: 0, any: undefined }[automatic];
    return this.database.snapshot(async (sql) => {
      const payments = paymentReference
        ? await this.payments.withReference(sql, paymentReference)
        : undefined;
      const filters = { userId, status, orderId: ofOrders(query, 'subjectId'), packetId, attempt };
      const page = await this.refunds.pageOf(sql, filters, payments, query);
      return mapPage(page, await this.viewerOf(sql, page.items));
    }, READ_TIMEOUT_MS);
  }

  owed(): Promise<OwedView> {
    return this.database.session((sql) => this.refunds.owed(sql));
  }

  report(report: RefundReport): Promise<Result<RefundView>> {
    return this.reports.add(report);
  }

  /** Returns a function that makes these refunds' views. Use a snapshot, or read the refunds again after it. */
  async viewerOf(sql: Sql, refunds: Refund[]): Promise<(refund: Refund) => RefundView> {
    const [payments, steps] = await this.detailsOf(sql, refunds);
    return (refund) => refundView(refund, payments.get(refund.paymentId), steps.get(refund.id));
  }

  private detailsOf(sql: Sql, refunds: Refund[]) {
    return Promise.all([this.payments.namedBy(sql, refunds), this.refunds.stepsOf(sql, refunds)]);
  }
}
