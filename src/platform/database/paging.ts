import {
  And,
  type FindOperator,
  type FindOptionsOrder,
  type FindOptionsWhere,
  LessThan,
  MoreThanOrEqual,
} from 'typeorm';
import { type Page, type PeriodQuery, toPage } from '../http/page.dto';
import { idFloor } from '../ids';
import type { Entity, Sql } from './sql';

/** Drops the filters that the caller left out. */
export function given<T extends object>(filters: T): T {
  return Object.fromEntries(Object.entries(filters).filter(([, value]) => value !== undefined)) as T;
}

/** The condition `from <= value < before` for each of the bounds that is there. */
export function range<T>(from: T | undefined, ...before: (T | undefined)[]): FindOperator<T> | undefined {
  const conditions = before.filter((bound) => bound !== undefined).map((bound) => LessThan<T>(bound));
  if (from !== undefined) conditions.push(MoreThanOrEqual<T>(from));
  return conditions.length > 0 ? And(...conditions) : undefined;
}

/** One page of rows, newest first. Ids start with their creation time, so a period is a range of ids. */
export async function newestFirst<T extends { id: string }>(
  sql: Sql,
  entity: Entity<T>,
  filters: FindOptionsWhere<T>,
  { limit, cursor, from, to }: PeriodQuery,
): Promise<Page<T>> {
  const rows = await sql.find(entity, {
    where: given({ ...filters, id: range(from && idFloor(from), cursor, to && idFloor(to)) }),
    order: { id: 'DESC' } as FindOptionsOrder<T>,
    take: limit + 1,
  });
  return toPage(rows, limit, ({ id }) => id);
}
