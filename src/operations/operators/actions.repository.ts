import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { idFloor, overwriting, type PeriodQuery, RepositoryOf, type Sql, type Tx } from '../../platform';
import { Action } from './action.entity';

const IS_NOT_REFUSED = '(status IS NULL OR status NOT BETWEEN 400 AND 499)';

interface Filters {
  operator?: string;
  requestId?: string;
  target?: string;
  targets?: string[];
}

@Injectable()
export class ActionsRepository extends RepositoryOf(Action) {
  pageOf(sql: Sql, { target, targets, ...exact }: Filters, query: PeriodQuery) {
    const wanted = targets?.filter((each) => (target ?? each) === each);
    return this.page(sql, { ...exact, target: wanted ? In(wanted) : target }, query);
  }

  /** The one before it on its target that was not refused. It is written by hand, so that a page's look-ups share a message. */
  async lastBefore(sql: Sql, { id, target }: Action): Promise<Action | undefined> {
    const statement = `SELECT * FROM actions FORCE INDEX (by_target)
      WHERE target = ? AND id < ? AND ${IS_NOT_REFUSED} ORDER BY id DESC LIMIT 1`;
    return (await sql.rows<Action>(statement, [target, id]))[0];
  }

  /** The last time that the same request with the same key succeeded. */
  async lastTry(sql: Sql, action: Action, since: Date): Promise<Action | undefined> {
    const { id, operator, retryDigest } = action;
    const statement = `SELECT * FROM actions FORCE INDEX (by_operator) WHERE operator = ? AND id >= ? AND id < ?
      AND retryDigest = ? AND status < 400 ORDER BY id DESC LIMIT 1`;
    return (await sql.rows<Action>(statement, [operator, idFloor(since), id, retryDigest]))[0];
  }

  /** `routes` is a regular expression. Those that were refused do not count. */
  async hasAnyBetween(sql: Sql, earlier: Action, later: Action, routes: string): Promise<boolean> {
    const statement = `SELECT id FROM actions WHERE id > ? AND id < ? AND route REGEXP ?
      AND ${IS_NOT_REFUSED} LIMIT 1`;
    return (await sql.rows(statement, [earlier.id, later.id, routes])).length > 0;
  }

  /** Stores the records, or completes those that are stored. */
  queueSave(tx: Tx, actions: Action[]): void {
    tx.queueInsert(Action, actions, overwriting('target', 'status', 'code'));
  }
}
