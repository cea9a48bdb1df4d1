import { Column, Entity, PrimaryColumn } from 'typeorm';

export const REFUND_STATUSES = ['pending', 'completed', 'failed'] as const;

export type RefundStatus = (typeof REFUND_STATUSES)[number];
export type RefundCause =
  'requested' | 'packet_expired' | 'round_ended' | 'late' | 'duplicate' | 'wrong_amount';

@Entity('refunds')
export class Refund {
  @PrimaryColumn('varchar') id!: string;
  /** Its shard key: its order's sale, its packet or its rain. It may be empty as a payment's `saleId` may. */
  @Column('varchar') subjectId!: string;
  @Column('varbinary') userId!: string;
  @Column('varchar') orderId!: string | null;
  @Column('varchar') packetId!: string | null;
  @Column('varchar') rainId!: string | null;
  @Column('varchar') paymentId!: string | null;
  @Column('bigint') amount!: number;
  @Column('int') restockQuantity!: number;
  @Column('varchar') cause!: RefundCause;
  @Column('varchar') status!: RefundStatus;
  /** The first that it was given, by its request or by a step. */
  @Column('varchar') note!: string | null;
  /** The provider's name for the money going back. */
  @Column('varbinary') reference!: string | null;
  /** Of Qiang's attempts at the provider, from 1. With 0 it is not Qiang that pays it through one. */
  @Column('int') attempt!: number;
  /** When Qiang left it to an operator. */
  @Column('datetime') givenUpAt!: Date | null;
  /** When Qiang last asked the provider to pay this attempt. Until then, and after a failure, no money can move for it. */
  @Column('datetime') sentAt!: Date | null;
  /** When Qiang learned that it was paid at the provider, without being asked to by Qiang. */
  @Column('datetime') outsideAt!: Date | null;
  @Column('datetime') completedAt!: Date | null;
  @Column('datetime') createdAt!: Date;
}

/** Nobody else may pay it or report on it then, or it could be paid twice. */
export const isPaidByQiang = ({ attempt, givenUpAt }: Refund) => attempt > 0 && givenUpAt === null;

/** What a provider said of a refund. `refund-steps.ts` has the rules. */
@Entity('refund_steps')
export class RefundStep {
  @PrimaryColumn('varbinary') userId!: string;
  @PrimaryColumn('varchar') refundId!: string;
  @Column('varchar') subjectId!: string;
  /** From 1. */ @PrimaryColumn('int') number!: number;
  @Column('varchar') status!: Exclude<RefundStatus, 'pending'>;
  @Column('varbinary') reference!: string | null;
  @Column('varchar') note!: string | null;
  @Column('datetime') at!: Date | null;
}
