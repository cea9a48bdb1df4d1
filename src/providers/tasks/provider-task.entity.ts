import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * `expire` closes a checkout and then expires its order, which keeps its units until the provider has answered. `poll`
 * asks whether an open checkout was paid, and becomes a `look` when somebody waits for the answer.
 */
export const TASK_KINDS = [
  'expire',
  'look',
  'close',
  'refund',
  'dispute',
  'top-up',
  'payout',
  'stray',
  'statement',
  'poll',
] as const;

/** They wait during a hold, since a restore may have taken the record that the money has left already. */
export const PAYING_KINDS: TaskKind[] = ['refund', 'payout'];

export type TaskKind = (typeof TASK_KINDS)[number];

/** Something that Qiang must still ask of a provider. It is stored in the transaction that makes it necessary. */
@Entity('provider_tasks')
export class ProviderTask {
  /** The sale, the user of a top-up or a payout, or the provider of a statement. */
  @PrimaryColumn('varbinary') ownerId!: string;
  /** The checkout, the refund, the top-up, the payout, the order of a dispute, or the day. */
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') kind!: TaskKind;
  @Column('varchar') provider!: string;
  /**
   * Changes whenever the task is scheduled or leased, so that a slow worker cannot finish one that was scheduled
   * again.
   */
  @Column('varchar') stamp!: string;
  @Column('datetime') dueAt!: Date;
  /** How many runs in a row have left it unfinished. */
  @Column('int') tries!: number;
  /** Why the last run failed. */
  @Column('varchar') trouble!: string | null;
  /** The `traceparent` of the work that last scheduled it, if that was sampled. */
  @Column('varchar') trace!: string | null;
}

export type TaskKey = Pick<ProviderTask, 'ownerId' | 'id'>;

export type Task = TaskKey & Pick<ProviderTask, 'kind' | 'provider'> & { delayMs?: number };
