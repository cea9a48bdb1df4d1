import { Injectable } from '@nestjs/common';
import { byId, pairsIn, RepositoryOf, type Sql, type Tx } from '../platform';
import { Payment } from './order.entities';

export type PaymentsById = Map<string | null, Payment>;

@Injectable()
export class PaymentsRepository extends RepositoryOf(Payment) {
  /** The payments of some orders or refunds. */
  async namedBy(sql: Sql, rows: { paymentId: string | null }[]): Promise<PaymentsById> {
    const ids = rows.flatMap(({ paymentId }) => paymentId ?? []);
    return byId(await this.findAll(sql, ids));
  }

  ofOrder(sql: Sql, orderId: string): Promise<Payment[]> {
    return sql.use(this.table).findBy({ orderId });
  }

  queueDisputes(tx: Tx, payments: Iterable<Payment>): void {
    this.queueUpdate(tx, payments, ['disputeStatus', 'disputedAmount', 'disputedAt', 'disputeSeenAt']);
  }

  /** At any provider. The index starts with the provider, and there are few of those. */
  async withReference(sql: Sql, reference: string): Promise<Payment[]> {
    const providers = await sql.rows<Pick<Payment, 'provider'>>('SELECT DISTINCT provider FROM payments');
    const references = providers.map(({ provider }) => ({ provider, reference }));
    return references.length > 0 ? this.ofReferences(sql, references) : [];
  }

  ofReferences(sql: Sql, references: Pick<Payment, 'provider' | 'reference'>[]): Promise<Payment[]> {
    const [condition, values] = pairsIn(references, 'provider', 'reference');
    const from = 'payments FORCE INDEX (one_per_reference)';
    return sql.rows(`SELECT * FROM ${from} WHERE ${condition} ${sql.onOwnShards('payments')}`, values);
  }
}
