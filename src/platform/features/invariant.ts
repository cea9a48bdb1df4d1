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

const comparing =
  (broken: string) => (name: string, subject: string, expected: string, actual: string, from: string) =>
    compared(
      name,
      `SELECT ${subject} AS subject, ${expected} AS expected, ${actual} AS actual FROM ${from}`,
      broken,
    );

export const equal = comparing('NOT (expected <=> actual)');
export const atMost = comparing('actual > expected');

/** A value to add up for each subject, and the tables and condition that it comes from. */
type Sum = [subject: string, value: string, from: string];

/** Two sums must agree for every subject. A row that is missing on either side shows as well. */
export function balanced(name: string, expected: Sum, actual: Sum): Invariant {
  const sides = `
    SELECT ${expected[0]} AS subject, ${expected[1]} AS expected, 0 AS actual FROM ${expected[2]}
    UNION ALL SELECT ${actual[0]}, 0, ${actual[1]} FROM ${actual[2]}`;
  const sums = `SELECT subject, SUM(expected) AS expected, SUM(actual) AS actual FROM (${sides}) sides GROUP BY subject`;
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
