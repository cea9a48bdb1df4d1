import { hash } from 'node:crypto';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { type Charge, idInNumber, type Task } from '../providers';

export const STRAY_STATUSES = [
  'open',
  'refunding',
  'refunded',
  'reinstating',
  'reinstated',
  'dismissed',
] as const;

export type StrayStatus = (typeof STRAY_STATUSES)[number];

/** Money that a provider has moved under a number like Qiang's, and that the books lack. It names no user. */
@Entity('strays')
export class Stray {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') kind!: 'payment' | 'payout';
  @Column('varchar') provider!: string;
  /** Our number at the provider: the id of the order, the top-up or the payout, and one more digit. */
  @Column('varchar') number!: string;
  @Column('varbinary') reference!: string;
  @Column('bigint') amount!: number;
  @Column('datetime') paidAt!: Date;
  /** What the provider is known to have paid back, apart from a refund that is under way here. */
  @Column('bigint') refundedAmount!: number;
  @Column('varchar') status!: StrayStatus;
  /** Of the attempts to refund it, from 1. */
  @Column('int') attempt!: number;
  /** Why the last attempt failed. */
  @Column('varchar') reason!: string | null;
  @Column('datetime') createdAt!: Date;
}

export type StrayName = Pick<Stray, 'provider' | 'reference'>;

/** It is the same after any further restore, and so are its refunds' numbers. Like any id, it starts with a time. */
function strayIdOf(number: string, { provider, reference }: StrayName): string {
  return number.slice(0, 11) + hash('sha256', `${provider}\0${reference}`).slice(0, 20);
}

export function newStray(kind: Stray['kind'], provider: string, charge: Charge, now: Date): Stray {
  const { checkoutId: number, reference, amount, paidAt } = charge;
  const id = kind === 'payout' ? idInNumber(number) : strayIdOf(number, { provider, reference });
  return {
    ...{ id, kind, provider, number, reference, amount, paidAt },
    ...{ refundedAmount: 0, status: 'open', attempt: 0, reason: null, createdAt: now },
  };
}

/** At least this much has gone back to the buyer. Returns whether that is all of it, which closes the stray. */
export function notePaidBack(stray: Stray, amount: number): boolean {
  stray.refundedAmount = Math.min(Math.max(stray.refundedAmount, amount), stray.amount);
  if (stray.refundedAmount === stray.amount) stray.status = 'refunded';
  return stray.status === 'refunded';
}

export function chargeOf({ number: checkoutId, reference, amount, paidAt }: Stray): Charge {
  return { checkoutId, reference, amount, paidAt };
}

export const strayTask = ({ id, provider }: Stray): Task => ({ ownerId: id, id, kind: 'stray', provider });
