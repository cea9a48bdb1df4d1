import { distinct, idFloor, idRanges, isId, keyAhead, named, newIn, Sql, timeOfId } from '../../platform';
import type { AuditSubject } from './audit.entities';
import { declared, KINDS } from './kinds';

export type IdsByKind = Partial<Record<string, string[]>>;

const ACTIONS_PER_READ = 2_000;

export const subjectsOf = (ids: IdsByKind): AuditSubject[] =>
  KINDS.flatMap((kind) => (ids[kind] ?? []).map((subjectId) => ({ kind, subjectId })));

export async function exists(sql: Sql, table: string, id: string): Promise<boolean> {
  return (await sql.rows('SELECT 1 FROM ?? WHERE id = ?', [table, id])).length > 0;
}

/** The end of the millisecond by which some table has `count` rows since `from`. Nothing if none has that many. */
export async function endOfChanges(sql: Sql, from: string, count: number): Promise<string | undefined> {
  const tables = [...declared('growing'), 'actions'];
  const ends = await Promise.all(tables.map((table) => keyAhead(sql, table, 'id', from, count)));
  const [first] = ends.filter((end) => end !== undefined).sort();
  return first && idFloor(new Date(timeOfId(first).getTime() + 1));
}

export async function changedBetween(
  sql: Sql,
  from: string,
  before: string,
  limit = Number.MAX_SAFE_INTEGER,
): Promise<IdsByKind> {
  const changed = await actedOnBetween(sql, from, before);
  const values: Record<string, unknown> = { from, before, limit };
  for (const kind of KINDS) {
    const ids = await sql.values(
      ...named(`${declared('changed', kind).join(' UNION ')} LIMIT :limit`, values),
    );
    changed[kind] = distinct([...(changed[kind] ?? []), ...ids]);
    values[`${kind}Ids`] = ['', ...changed[kind]];
  }
  return changed;
}

async function actedOnBetween(sql: Sql, start: string, end: string): Promise<IdsByKind> {
  const actedOn: IdsByKind = {};
  const ahead = (from: string) => keyAhead(sql, 'actions', 'id', from, ACTIONS_PER_READ);
  for await (const [from, before] of idRanges(start, end, ahead)) {
    const targets = (
      await sql.values(...named(`SELECT target FROM ${newIn('actions')}`, { from, before }))
    ).filter(isId);
    for (const kind of KINDS) {
      const selects = declared('targeted', kind);
      if (selects.length === 0 || targets.length === 0) continue;
      const ids = await sql.values(...named(selects.join(' UNION '), { targets }));
      actedOn[kind] = distinct([...(actedOn[kind] ?? []), ...ids]);
    }
  }
  return actedOn;
}
