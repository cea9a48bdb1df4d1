import { chunks, type Database, type Finding, type Invariant, named, type Sql } from '../../platform';
import type { ViolationView } from './audit.view';

const MAX_VIOLATIONS = 100;
const MAX_SUSPECTS = 50_000;
const MAX_LOOKS = 10;
const SUBJECTS_PER_QUERY = 500;
const KEYS_PER_QUERY = 2_000;

type Statement = [string, unknown[]];

/** How a rule's statements are run. */
export interface Reader {
  keys(statement: Statement): Promise<string[]>;
  findings(statement: Statement): Promise<Finding[]>;
  limit: number;
}

/** A long subject comes as bytes. */
const findingsIn = async (sql: Sql, statement: Statement) =>
  (await sql.rows<Finding>(...statement)).map((row) => ({ ...row, subject: String(row.subject) }));

export const inSnapshot = (sql: Sql): Reader => ({
  keys: (statement) => sql.values(...statement),
  findings: (statement) => findingsIn(sql, statement),
  limit: MAX_VIOLATIONS,
});

/** Shards have no common snapshot, so a difference may be a transfer of which only one side shows yet. */
export const acrossShards = (database: Database): Reader => ({
  keys: (statement) => database.streaming((sql) => sql.values(...statement)),
  findings: (statement) => lasting(database, () => database.streaming((sql) => findingsIn(sql, statement))),
  limit: MAX_SUSPECTS,
});

export async function violationsOf(
  reader: Reader,
  rule: Invariant,
  ids: string[] | 'all',
): Promise<ViolationView[]> {
  const { name, query, among, report = (findings) => findings } = rule;
  const findings: Finding[] = [];
  for (const only of ids === 'all' ? [undefined] : chunks(ids, SUBJECTS_PER_QUERY)) {
    // The full audit names a missing row that entries pay for as if it were a subject, so those count as keys too.
    const keys = only && among ? [...only, ...(await reader.keys([among, [only]]))] : undefined;
    for (const some of keys ? chunks(keys, KEYS_PER_QUERY) : [undefined]) {
      const narrowed = narrow(narrow(query, 'only', only), 'among', some);
      findings.push(
        ...(await reader.findings(named(`${narrowed} LIMIT ${reader.limit}`, { only, among: some }))),
      );
    }
  }
  return report(findings)
    .slice(0, MAX_VIOLATIONS)
    .map((finding) => ({ invariant: name, ...finding }));
}

/** Writes out `@macro(column)` as a test against the list `:macro`, or as no test if there is no list. */
function narrow(query: string, macro: 'only' | 'among', list: string[] | undefined): string {
  return query.replace(new RegExp(`@${macro}\\(([\\w.]+)\\)`, 'g'), list ? `$1 IN (:${macro})` : 'TRUE');
}

/**
 * The differences that are still the same once every commit that was under way has ended. A transfer that was seen
 * in part is then seen whole, and a later one has other figures. One that never stands still is reported too.
 */
async function lasting(database: Database, look: () => Promise<Finding[]>): Promise<Finding[]> {
  const confirmed: Finding[] = [];
  let suspects = await look();
  for (let looks = 1; suspects.length > 0 && looks < MAX_LOOKS; looks++) {
    await database.outwaitCommits();
    const earlier = new Map(suspects.map((row) => [row.subject, row]));
    const isSame = ({ subject, expected, actual }: Finding) =>
      earlier.get(subject)?.expected === expected && earlier.get(subject)?.actual === actual;
    const again = (await look()).filter(({ subject }) => earlier.has(subject));
    confirmed.push(...again.filter(isSame));
    suspects = again.filter((row) => !isSame(row));
  }
  return [...confirmed, ...suspects];
}
