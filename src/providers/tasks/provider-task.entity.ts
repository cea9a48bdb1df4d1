import { Column, Entity, PrimaryColumn } from 'typeorm';

/** `expire` closes a checkout and then expires its order, which keeps its units until the provider has answered. */
export type TaskKind = 'close' | 'expire' | 'refund' | 'statement';

/** Something that Qiang must still ask of a provider. It is stored in the transaction that makes it necessary. */
@Entity('provider_tasks')
export class ProviderTask {
  /** The sale of a checkout, the user of a refund, or the provider of a statement. */
  @PrimaryColumn('varbinary') ownerId!: string;
  /** The checkout, the refund or the day. */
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
}

export type Task = Pick<ProviderTask, 'ownerId' | 'id' | 'kind' | 'provider'> & { delayMs?: number };
