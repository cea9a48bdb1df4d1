import { isId } from '../ids';
import { Optional, passing, type Rule } from './dto';
import { is } from './fields';

const CURSOR_MARK = 'after:';

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

export function toCursor(key: string | number): string {
  return Buffer.from(`${CURSOR_MARK}${key}`).toString('base64url');
}

/** Makes a page of rows that were read with a limit of one more, which tells whether another follows. */
export function toPage<T>(rows: T[], limit: number, keyOf: (row: T) => string | number): Page<T> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), nextCursor: last === undefined ? null : toCursor(keyOf(last)) };
}

/** For a list that is always short. */
export const onlyPage = <T>(items: T[]): Page<T> => ({ items, nextCursor: null });

export function mapPage<T, U>(page: Page<T>, view: (item: T) => U): Page<U> {
  return { ...page, items: page.items.map((item) => view(item)) };
}

function cursorRule(parse: (key: string) => unknown, accepts: (value: unknown) => boolean): Rule {
  const read = (value: unknown) => {
    const text = typeof value === 'string' ? Buffer.from(value, 'base64url').toString() : '';
    return text.startsWith(CURSOR_MARK) && parse(text.slice(CURSOR_MARK.length));
  };
  return {
    mustBe: 'a nextCursor that this list returned',
    read,
    checks: passing(accepts),
    schema: { type: 'string' },
  };
}

const idCursor = cursorRule(String, isId);
const numberCursor = cursorRule((key) => /^\d+$/.test(key) && Number(key), Number.isSafeInteger);

export class LimitQuery {
  @Optional(is.digits(1, 500))
  limit: number = 50;
}

export class PageQuery extends LimitQuery {
  @Optional(idCursor)
  cursor?: string;
}

export class PeriodQuery extends PageQuery {
  /** Only what was created at this time or later. */
  @Optional(is.time)
  from?: Date;

  /** Only what was created before this time. */
  @Optional(is.time)
  to?: Date;
}

/** For lists that are ordered by a number, such as a position. */
export class NumberedPageQuery extends LimitQuery {
  @Optional(numberCursor)
  cursor?: number;
}

export class NumberedPeriodQuery extends NumberedPageQuery {
  /** Only what was created at this time or later. */
  @Optional(is.time)
  from?: Date;

  /** Only what was created before this time. */
  @Optional(is.time)
  to?: Date;
}

/** The body of a POST that has nothing to say. */
export class EmptyBody {}
