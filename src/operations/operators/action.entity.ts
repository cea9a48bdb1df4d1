import { Column, Entity, PrimaryColumn } from 'typeorm';

/** An operator's request for a change. It is stored before the change is made, or together with it. */
@Entity('actions')
export class Action {
  @PrimaryColumn('varchar') id!: string;
  /** Its shard key: its own id, or a subject of the batch that it commits with. */
  @Column('varchar') subjectId!: string;
  @Column('varbinary') operator!: string;
  @Column('varchar') method!: string;
  @Column('varchar') route!: string;
  @Column('varbinary') target!: string | null;
  @Column('text') params!: string | null;
  @Column('text') body!: string | null;
  /** Of its `Idempotency-Key` together with its URL and body, on a route that does not tell a repeat by itself. */
  @Column('varbinary') retryDigest!: string | null;
  @Column('varbinary') requestId!: string | null;
  /** Null until the answer is known, and for good if the process died first. */
  @Column('smallint') status!: number | null;
  @Column('varchar') code!: string | null;
  @Column('datetime') createdAt!: Date;
}
