import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, LessThanOrEqual, Not, type Repository } from 'typeorm';
import { byId, Hold, newId, overwriting, pairsIn, type Sql, traceOf, type Tx } from '../../platform';
import { PAYING_KINDS, ProviderTask, type Task, TASK_KINDS, type TaskKey } from './provider-task.entity';

const MAX_TROUBLED = 20;

@Injectable()
export class ProviderTasksRepository {
  constructor(
    @InjectRepository(ProviderTask) private readonly table: Repository<ProviderTask>,
    private readonly hold: Hold,
  ) {}

  /** Schedules the tasks for now, or after their delay. One that exists already is scheduled anew. */
  queueSet(tx: Tx, tasks: Task[]): void {
    tx.queueInsert(
      ProviderTask,
      rowsOf(tx, tasks),
      `${overwriting('kind', 'stamp', 'dueAt', 'tries', 'trouble')}, trace = COALESCE(VALUES(trace), trace)`,
    );
  }

  /** Like `queueSet`, but a task that exists already is left as it is. */
  queueSetIfNew(tx: Tx, tasks: Task[]): void {
    tx.queueInsert(ProviderTask, rowsOf(tx, tasks), 'id = id');
  }

  queueDelete(tx: Tx, keys: TaskKey[]): void {
    if (keys.length > 0) tx.queueDelete(ProviderTask, ...pairsIn(keys, 'ownerId', 'id'));
  }

  /** Turns those of these tasks that are polls into looks, which are due now. */
  async hurryPolls(sql: Sql, keys: TaskKey[]): Promise<void> {
    const [condition, values] = pairsIn(keys, 'ownerId', 'id');
    await sql.run(
      `UPDATE provider_tasks FORCE INDEX (PRIMARY) SET kind = 'look', stamp = ?, dueAt = ?, tries = 0
       WHERE ${condition} AND kind = 'poll'`,
      [newId(sql.now), sql.now, ...values],
    );
  }

  /** By id. */
  async named(sql: Sql, keys: TaskKey[]): Promise<Map<string, ProviderTask>> {
    if (keys.length === 0) return new Map();
    const [condition, values] = pairsIn(keys, 'ownerId', 'id');
    return byId(
      await sql.rows<ProviderTask>(
        `SELECT * FROM provider_tasks FORCE INDEX (PRIMARY) WHERE ${condition}`,
        values,
      ),
    );
  }

  /**
   * The tasks that go next. The kinds take turns, so that no backlog of one holds up another. Polls get only what is
   * left, and at most `maxPolls`.
   */
  async due(
    sql: Sql,
    provider: string,
    limit: number,
    maxPolls: number,
    locking = '',
  ): Promise<ProviderTask[]> {
    const statement = `SELECT * FROM provider_tasks FORCE INDEX (by_due) WHERE provider = ? AND kind = ? AND dueAt <= ?
      ORDER BY dueAt LIMIT ? ${locking}`;
    const byKind = await Promise.all(
      TASK_KINDS.filter((kind) => !(this.hold.isOn && PAYING_KINDS.includes(kind))).map((kind) =>
        sql.rows<ProviderTask>(statement, [provider, kind, sql.now, kind === 'poll' ? maxPolls : limit]),
      ),
    );
    return byKind
      .flatMap((tasks) => tasks.map((task, place) => ({ task, round: task.kind === 'poll' ? limit : place })))
      .sort((a, b) => a.round - b.round || a.task.dueAt.getTime() - b.task.dueAt.getTime())
      .slice(0, limit)
      .map(({ task }) => task);
  }

  /** Leases due tasks to this worker. Each is due again when its lease ends, in case the worker has died. */
  async lease(
    tx: Tx,
    provider: string,
    limit: number,
    maxPolls: number,
    leaseMsOf: (task: Task) => number,
  ): Promise<ProviderTask[]> {
    const due = await this.due(tx, provider, limit, maxPolls, 'FOR UPDATE SKIP LOCKED');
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
  end(sql: Sql, task: ProviderTask, next?: Pick<ProviderTask, 'kind' | 'dueAt' | 'tries' | 'trouble'>) {
    const which = 'WHERE ownerId = ? AND id = ? AND stamp = ?';
    const key = [task.ownerId, task.id, task.stamp];
    if (!next) return sql.run(`DELETE FROM provider_tasks ${which}`, key);
    const values = [next.kind, next.dueAt, next.tries, next.trouble, ...key];
    return sql.run(`UPDATE provider_tasks SET kind = ?, dueAt = ?, tries = ?, trouble = ? ${which}`, values);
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
  return tasks.map((task) => {
    const { ownerId, id, kind, provider, delayMs = 0 } = task;
    const trace = traceOf(task) ?? null;
    const dueAt = new Date(now.getTime() + delayMs);
    return { ownerId, id, kind, provider, stamp: newId(now), dueAt, tries: 0, trouble: null, trace };
  });
}
