import { Injectable } from '@nestjs/common';
import { IsNull, LessThan, MoreThan } from 'typeorm';
import { RepositoryOf, Sql } from '../../platform';
import { Erasure } from './erasure.entity';

@Injectable()
export class ErasuresRepository extends RepositoryOf(Erasure) {
  latestWith(sql: Sql, digest: string): Promise<Erasure | null> {
    return sql.use(this.table).findOne({ where: { digest }, order: { id: 'DESC' } });
  }

  running(sql: Sql, take: number): Promise<Erasure[]> {
    return sql.use(this.table).find({ where: { finishedAt: IsNull() }, order: { id: 'ASC' }, take });
  }

  countRunning(sql: Sql): Promise<number> {
    return sql.use(this.table).countBy({ finishedAt: IsNull() });
  }

  /** Changes nothing if another process has moved it on meanwhile. */
  async advance(sql: Sql, { id, stage, position }: Erasure, changes: Partial<Erasure>): Promise<void> {
    await sql.use(this.table).update({ id, stage, position }, changes);
  }

  async noteFind(sql: Sql, id: string): Promise<void> {
    await sql.use(this.table).update({ id }, { hasFound: true });
  }

  async forgetDigests(sql: Sql, finishedBefore: Date): Promise<void> {
    await sql
      .use(this.table)
      .update({ digest: MoreThan(''), finishedAt: LessThan(finishedBefore) }, { digest: null });
  }
}
