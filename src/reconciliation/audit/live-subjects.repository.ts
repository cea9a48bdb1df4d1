import { named, Sql } from '../../platform';
import { declared } from './kinds';

/** Those of these subjects, of any kind, that had not ended by then. */
export async function liveAmong(sql: Sql, ids: string[], since = sql.now): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  return new Set(await sql.values(...named(declared('live').join(' UNION '), { ids, since })));
}

/** Those that can still change by themselves, such as a sale that has ended and has unpaid orders. */
export async function unsettledAmong(sql: Sql, ids: string[]): Promise<Set<string>> {
  const unsettled = await liveAmong(sql, ids);
  const ended = ids.filter((id) => !unsettled.has(id));
  for (const select of ended.length > 0 ? declared('unsettled') : [])
    for (const id of await sql.values(...named(select, { ended }))) unsettled.add(id);
  return unsettled;
}
