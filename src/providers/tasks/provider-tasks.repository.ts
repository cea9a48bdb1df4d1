import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, LessThanOrEqual, Not, type Repository } from 'typeorm';
import { newId, overwriting, type Sql, type Tx } from '../../platform';
import { ProviderTask, type Task } from './provider-task.entity';

const MAX_TROUBLED = 20;
/**
 * An `expire` task is backdated by this much. Its order holds units, so it must go before any backlog of other tasks.
 */
const HEAD_START_MS = 7 * 86_400_000;

@Injectable()
export class ProviderTasksRepository {
  constructor(@InjectRepository(ProviderTask) private readonly table: Repository<ProviderTask>) {}

  /** Schedules the tasks for now, or after their delay. One that exists already is scheduled anew. */
  queueSet(tx: Tx, tasks: Task[]): void {
    tx.queueInsert(ProviderTask, rowsOf(tx, tasks), overwriting('stamp', 'dueAt', 'tries'));
  }

  /** Like `queueSet`, but a task that exists already is left as it is. */
  queueSetIfNew(tx: Tx, tasks: Task[]): void {
    tx.queueInsert(ProviderTask, rowsOf(tx, tasks), 'id = id');
  }

  async troubleOf(sql: Sql, { ownerId, id }: Task): Promise<string | null> {
    return (await sql.use(this.table).findOneBy({ ownerId, id }))?.trouble ?? null;
  }

  /** Leases due tasks to this worker. Each is due again when its lease ends, in case the worker has died. */
  async lease(
    tx: Tx,
    provider: string,
    limit: number,
    leaseMsOf: (task: Task) => number,
  ): Promise<ProviderTask[]> {
    const due = await tx.rows<ProviderTask>(
      `SELECT * FROM provider_tasks FORCE INDEX (by_due) WHERE provider = ? AND dueAt <= ?
       ORDER BY dueAt LIMIT ? FOR UPDATE SKIP LOCKED`,
      [provider, tx.now, limit],
    );
    const leased = due.map((task) => ({
      ...task,
      stamp: newId(tx.now),
      dueAt: new Date(tx.now.getTime() + leaseMsOf(task)),
    }));
    tx.queueInsert(ProviderTask, leased, overwriting('stamp', 'dueAt'));
    return leased;
  }

  /**
   * Reschedules a task, or deletes it if there is no `next`. One whose stamp has changed is left alone. It is written
   * by hand so that a batch of these shares one message to MySQL.
   */
  end(sql: Sql, task: ProviderTask, next?: Pick<ProviderTask, 'dueAt' | 'tries' | 'trouble'>) {
    const which = 'WHERE ownerId = ? AND id = ? AND stamp = ?';
    const key = [task.ownerId, task.id, task.stamp];
    if (!next) return sql.run(`DELETE FROM provider_tasks ${which}`, key);
    const values = [next.dueAt, next.tries, next.trouble, ...key];
    return sql.run(`UPDATE provider_tasks SET dueAt = ?, tries = ?, trouble = ? ${which}`, values);
  }

  /** How many tasks are due, and how many failed in their last run. */
  async counts(sql: Sql, provider: string): Promise<{ due: number; troubled: number }> {
    const tasks = sql.use(this.table);
    return {
      due: await tasks.countBy({ provider, dueAt: LessThanOrEqual(sql.now) }),
      troubled: await tasks.countBy({ provider, trouble: Not(IsNull()) }),
    };
  }

  /** The tasks that have failed most often. */
  troubled(sql: Sql, provider: string): Promise<ProviderTask[]> {
    const where = { provider, trouble: Not(IsNull()) };
    return sql.use(this.table).find({ where, order: { tries: 'DESC' }, take: MAX_TROUBLED });
  }
}

function rowsOf({ now }: Tx, tasks: Task[]): ProviderTask[] {
  return tasks.map(({ ownerId, id, kind, provider, delayMs = 0 }) => {
    const dueAt = new Date(now.getTime() + (kind === 'expire' ? -HEAD_START_MS : delayMs));
    return { ownerId, id, kind, provider, stamp: newId(now), dueAt, tries: 0, trouble: null };
  });
}
