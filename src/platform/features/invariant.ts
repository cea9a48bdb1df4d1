/**
 * A query for the rows that break one rule, as `subject, expected, actual`. In it, `@only(column)`
 * stands for the condition that narrows the audit to some subjects.
 */
export interface Invariant {
  name: string;
  query: string;
  /** Other rules are run on each shard by itself. */
  spansShards?: true;
  /** Selects from the subjects' ids what `@among(column)` stands for, where the ledger has no index by the subject itself. */
  among?: string;
  /** Turns the query's rows into violations. */
  report?: (findings: Finding[]) => Finding[];
}

export interface Finding {
  subject: string;
  expected: number;
  actual: number | null;
}

/**
 * Makes MySQL group rows by sorting them. Its own choices take four times as long: a temporary table, which a group for
 * each user soon moves to disk, or an index, from which it fetches the rows one by one.
 */
export const SELECT_GROUPS = 'SELECT SQL_BIG_RESULT';

const comparing =
  (broken: string) => (name: string, subject: string, expected: string, actual: string, from: string) =>
    compared(
      name,
      `${SELECT_GROUPS} ${subject} AS subject, ${expected} AS expected, ${actual} AS actual FROM ${from}`,
      broken,
    );

export const equal = comparing('NOT (expected <=> actual)');
export const atMost = comparing('actual > expected');

/** A value to add up for each subject, and the tables and condition that it comes from. */
type Sum = [subject: string, value: string, from: string];

/** Two sums must agree for every subject. A row that is missing on either side shows as well. */
export function balanced(name: string, expected: Sum, actual: Sum): Invariant {
  // A zero changes no sum, and most rows have one for such things as a refunded amount.
  const sides = `
    SELECT ${expected[0]} AS subject, ${expected[1]} AS expected, 0 AS actual FROM ${expected[2]} HAVING expected <> 0
    UNION ALL SELECT ${actual[0]}, 0, ${actual[1]} AS actual FROM ${actual[2]} HAVING actual <> 0`;
  const sums = `${SELECT_GROUPS} subject, SUM(expected) AS expected, SUM(actual) AS actual FROM (${sides}) sides GROUP BY subject`;
  return compared(name, sums, 'expected <> actual');
}

/** The same, for sums whose rows may lie on different shards, such as a subject's and wallets'. Neither may join across shards. */
export function balancedAcrossShards(
  name: string,
  expected: Sum,
  actual: Sum,
  more?: Pick<Invariant, 'among' | 'report'>,
): Invariant {
  return { ...balanced(name, expected, actual), spansShards: true, ...more };
}

/** Names one user's part of a packet or sale. */
export function pair(id: string, userId: string): string {
  return `CONCAT(${id}, ':', ${userId})`;
}

function compared(name: string, rows: string, broken: string): Invariant {
  return { name, query: `SELECT * FROM (${rows}) found WHERE ${broken}` };
}

/** A `report` that leaves only the first id of a `pair`. */
export const byFirstId = (findings: Finding[]) =>
  findings.map((each) => ({ ...each, subject: each.subject.replace(/:.*/s, '') }));
