import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Code } from '../platform';

/** A gate that was found missing or wrong, and was mended. */
@Entity('repairs')
export class Repair {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') kind!: string;
  @Column('varchar') subjectId!: string;
  @Column('varchar') finding!: string;
  @Column('varchar') action!: 'rebuilt' | 'dropped';
  @Column('int') durationMs!: number;
  @Column('datetime') createdAt!: Date;
}

/** Kept so that a replay of the entry cannot win later, and so that polling can tell why it lost. */
@Entity('rejections')
export class Rejection {
  @PrimaryColumn('varchar') subjectId!: string;
  @PrimaryColumn('varchar') entryId!: string;
  @Column('varbinary') userId!: string;
  @Column('varchar') reason!: Code;
  /** The entry's `ask` with its `key`, as JSON. */
  @Column('text') request!: string;
  @Column('datetime') createdAt!: Date;
}
