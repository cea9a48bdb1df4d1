import { InjectRepository } from '@nestjs/typeorm';
import {
  And,
  type FindOperator,
  type FindOptionsOrder,
  type FindOptionsWhere,
  LessThan,
  MoreThanOrEqual,
  type Repository,
} from 'typeorm';
import { type NumberedPeriodQuery, type Page, type PeriodQuery, toPage } from '../http/page.dto';
import { idFloor } from '../ids';
import { notRehearsed } from '../rehearsed';
import type { Locking } from './locking';
import type { Entity, FieldOf, Sql, Tx, WhenBusy } from './sql';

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

/** Newest first, of rows that count themselves. */
export async function pageByNumber<T extends { number: number; createdAt: Date }>(
  table: Repository<T>,
  filters: FindOptionsWhere<T>,
  { limit, cursor, from, to }: NumberedPeriodQuery,
): Promise<Page<T>> {
  const where = given({ ...filters, number: range(undefined, cursor), createdAt: range(from, to) });
  const rows = await table.find({ where, order: { number: 'DESC' } as FindOptionsOrder<T>, take: limit + 1 });
  return toPage(rows, limit, ({ number }) => number);
}

/**
 * What the repository of every table with an `id` starts from. A repository's methods take the session to run on,
 * so that a service can put several into one transaction.
 */
export function RepositoryOf<T extends { id: string }>(entity: Entity<T>) {
  class Base {
    @InjectRepository(entity) protected readonly table!: Repository<T>;

    async find(sql: Sql, id: string): Promise<T | undefined> {
      return (await this.findAll(sql, [id]))[0];
    }

    /** Written by hand, so that it can share a message with a batch's other reads. */
    findAll(sql: Sql, ids: string[]): Promise<T[]> {
      const { tableName } = this.table.metadata;
      return sql.rowsIn(`SELECT * FROM ${tableName} WHERE id IN (?) ${sql.onOwnShards(tableName)}`, ids);
    }

    /**
     * Newest first. Ids start with their creation time, so a period is a range of ids. With no `index`, MySQL may
     * go through the whole table in that order to save itself a sort, so a user's list names one. No list shows a rehearsal.
     */
    async page(sql: Sql, filters: FindOptionsWhere<T>, query: PeriodQuery, index?: string) {
      const { limit, cursor, from, to } = query;
      const select = sql
        .use(this.table)
        .createQueryBuilder()
        .setFindOptions({
          where: given({ ...filters, id: range(from && idFloor(from), cursor, to && idFloor(to)) }),
          order: { id: 'DESC' } as FindOptionsOrder<T>,
          take: limit + 1,
        })
        .andWhere(notRehearsed('id'));
      const rows = await (index ? select.useIndex(index) : select).getMany();
      return toPage(rows, limit, ({ id }) => id);
    }

    lock(tx: Tx, ids: string[], whenBusy?: WhenBusy): Locking<T[]> {
      return tx.lock(entity, 'id', ids, whenBusy);
    }

    queueInsert(tx: Tx, rows: T[]): void {
      tx.queueInsert(entity, rows);
    }

    queueUpdate(tx: Tx, rows: Iterable<T>, columns: FieldOf<T>[]): void {
      tx.queueUpdate(entity, [...rows], columns);
    }
  }
  return Base;
}
