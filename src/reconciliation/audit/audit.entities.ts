import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A subject that has not been found clean since it last changed. */
@Entity('audit_backlog')
export class Unchecked {
  @PrimaryColumn('varbinary') subjectId!: string;
  @PrimaryColumn('varchar') kind!: string;
  /** New with each change, so that a slow check cannot clear a later one. */
  @Column('varchar') stamp!: string;
  /** When it was last found to break an invariant. */
  @Column('datetime') failedAt!: Date | null;
}

export type AuditSubject = Pick<Unchecked, 'kind' | 'subjectId'>;

/** The one row that says how far the workers' pass through everything has got. */
@Entity('full_audit')
export class FullAudit {
  @PrimaryColumn('varchar') id!: string;
  /** The kind that the pass is at. There is none between two passes. */
  @Column('varchar') kind!: string | null;
  /** The last id of that kind that it has checked. */
  @Column('varbinary') position!: string;
  /** Of the ledger's entries up to there. */
  @Column('bigint') ledgerSum!: number;
  @Column('datetime') startedAt!: Date | null;
  /** Of the last complete pass. */
  @Column('datetime') finishedAt!: Date | null;
}
