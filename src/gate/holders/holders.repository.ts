import { pairsIn, type Sql } from '../../platform';
import type { Holder, WinnerSource } from '../rush-kind';

export function holdersAmong(sql: Sql, { holders }: WinnerSource, users: Holder[]): Promise<Holder[]> {
  const { from, column } = holders;
  const pairs = users.map(({ subjectId, userId }) => ({ [column]: subjectId, userId }));
  const [condition, values] = pairsIn(pairs, column, 'userId');
  return sql.rows(`SELECT DISTINCT ${column} AS subjectId, userId FROM ${from} WHERE ${condition}`, values);
}
