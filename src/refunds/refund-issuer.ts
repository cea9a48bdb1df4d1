import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { type Payment, WALLET } from '../orders';
import { present, timeOfId, traced, type Tx } from '../platform';
import { numberOf, ProviderTasksRepository, type RefundTerms, type Task } from '../providers';
import { Ledger, type Transfer } from '../wallets';
import { isPaidByQiang, type Refund } from './refund.entity';
import { RefundsRepository } from './refunds.repository';
import { refundView, type RefundView } from './refunds.view';

/** Money that a user is owed: part of a payment, or the remainder of a packet or of a rain's round. */
interface Debt extends Pick<Refund, 'id' | 'userId' | 'amount' | 'cause'> {
  payment?: Payment;
  packetId?: string;
  rainId?: string;
  restockQuantity?: number;
  note?: string | null;
}

/** The refunds that one transaction makes. */
export interface NewRefunds {
  add(debt: Debt): RefundView;
  write(): Promise<void>;
}

/** Sends money back the way it came: to a wallet at once, or through a provider, by Qiang or by the host. */
@Injectable()
export class RefundIssuer {
  constructor(
    private readonly refunds: RefundsRepository,
    private readonly ledger: Ledger,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

  /** Counts a row as busy if the wallet that its refund would go to is, so that the batch goes on without it. */
  async skipBusyWallets(tx: Tx, rows: { id: string; userId: string }[]): Promise<void> {
    const wallets = await this.ledger.lockOrSkip(tx, rows);
    for (const { id, userId } of rows) if (wallets.isBusy(userId)) tx.skipped.add(id);
  }

  begin(tx: Tx): NewRefunds {
    const views = new Map<Refund, RefundView>();
    const tasks: Task[] = [];
    return {
      add(debt) {
        const refund = newRefund(debt, tx.now);
        views.set(refund, traced(refundView(refund, debt.payment)));
        if (isPaidByQiang(refund)) tasks.push(traced(refundTask(refund, present(debt.payment))));
        return present(views.get(refund));
      },
      write: () => {
        const created = [...views.values()];
        const completed = created.filter(({ status }) => status === 'completed');
        this.refunds.queueInsert(tx, [...views.keys()]);
        this.tasks.queueSet(tx, tasks);
        this.outbox.emit(tx, { 'refund.created': created, 'refund.completed': completed });
        return this.ledger.credit(tx, completed.map(transferOf));
      },
    };
  }
}

export function refundTask({ id, subjectId }: Refund, { provider }: Pick<Payment, 'provider'>): Task {
  return { ownerId: subjectId, id, kind: 'refund', provider };
}

export function termsOfRefund({ id, attempt, amount }: Refund, payment: Payment): RefundTerms {
  return { number: numberOf(id, attempt), amount, payment };
}

function transferOf({ userId, amount, orderId, packetId, rainId }: RefundView): Transfer {
  return {
    userId,
    amount,
    kind: 'refund',
    orderId: orderId ?? undefined,
    packetId: packetId ?? undefined,
    rainId: rainId ?? undefined,
  };
}

export function newRefund(
  { payment, packetId, rainId, restockQuantity, note, ...debt }: Debt,
  now: Date,
): Refund {
  const toWallet = (payment?.provider ?? WALLET) === WALLET;
  return {
    ...debt,
    subjectId: present(payment?.saleId ?? packetId ?? rainId),
    orderId: payment?.orderId ?? null,
    packetId: packetId ?? null,
    rainId: rainId ?? null,
    paymentId: payment?.id ?? null,
    restockQuantity: restockQuantity ?? 0,
    status: toWallet ? 'completed' : 'pending',
    note: note ?? null,
    reference: null,
    attempt: payment?.checkoutId ? 1 : 0,
    givenUpAt: null,
    sentAt: null,
    outsideAt: null,
    createdAt: timeOfId(debt.id),
    completedAt: toWallet ? now : null,
  };
}
