import {
  Database,
  distinct,
  groupBy,
  type Invariant,
  isRehearsed,
  LAST_ID,
  notRehearsed,
  positionOfChore,
  present,
  Refusal,
  refuse,
  type Result,
  Sql,
} from '../../platform';
import { AuditQuery } from './audit.dto';
import type { AuditSubject } from './audit.entities';
import { AuditView, ViolationView } from './audit.view';
import { backlogOfKind } from './backlog.repository';
import { changedBetween, exists } from './changes.repository';
import { declared, KINDS, NAMED_KINDS } from './kinds';
import { acrossShards, inSnapshot, violationsOf } from './violations';

/** Past this many subjects of a kind, reading all of that kind is quicker than naming each. */
const MAX_NAMED = 20_000;

/** Which subjects of each kind are checked. */
export type Scope = Partial<Record<string, string[] | 'all'>>;

export type Progress = (done: number, total: number) => void;

/** Checks the invariants without a lock, so it is safe under load. It never reads Redis. */
export async function audit(
  database: Database,
  query: AuditQuery,
  onProgress?: Progress,
): Promise<Result<AuditView>> {
  const scope = await database.snapshot((sql) => scopeOf(sql, query));
  if (scope instanceof Refusal) return scope;
  const violations = await check(database, scope, query, onProgress);
  return { ok: violations.length === 0, violations };
}

/** Each shard is checked in one snapshot, and then what spans them. */
export async function check(
  database: Database,
  scope: Scope,
  { rule, saleId }: AuditQuery = {},
  onProgress?: Progress,
): Promise<ViolationView[]> {
  const checks = KINDS.flatMap((kind) =>
    declared('rules', kind).map((invariant) => ({
      invariant: kind === 'sale' && !isRehearsed(saleId) ? withoutRehearsals(invariant) : invariant,
      ids: scope[kind] ?? [],
    })),
  ).filter(({ invariant, ids }) => ids.length > 0 && (rule ?? invariant.name) === invariant.name);
  const spanning = checks.filter(({ invariant }) => database.isSharded && invariant.spansShards);
  const violations: ViolationView[] = [];
  let done = 0;

  await database.snapshotOfEachShard(async (sql, isLast) => {
    for (const { invariant, ids } of checks.filter((each) => !spanning.includes(each))) {
      violations.push(...(await violationsOf(inSnapshot(sql), invariant, ids)));
      if (isLast) onProgress?.(++done, checks.length);
    }
  });
  for (const { invariant, ids } of spanning) {
    violations.push(...(await violationsOf(acrossShards(database), invariant, ids)));
    onProgress?.(++done, checks.length);
  }
  return violations;
}

/** A rehearsal is audited only by name. It is removed in steps, between which its rows do not add up. */
function withoutRehearsals(invariant: Invariant): Invariant {
  const narrowed = (only: string, column: string) => `(${only} AND ${notRehearsed(column)})`;
  return { ...invariant, query: invariant.query.replace(/@only\(([\w.]+)\)/g, narrowed) };
}

async function scopeOf(sql: Sql, query: AuditQuery): Promise<Result<Scope>> {
  const scope: Scope = {};
  for (const { kind, table } of NAMED_KINDS) {
    const id = query[`${kind}Id`];
    if (id && !(await exists(sql, table, id))) return refuse('not_found', `No ${kind} has that ${kind}Id.`);
    if (id) scope[kind] = [id];
  }
  if (Object.keys(scope).length > 0) return scope;
  return query.scope === 'everyday' ? everydayScope(sql) : everything();
}

const everything = (): Scope => Object.fromEntries(KINDS.map((kind) => [kind, 'all']));

/** What the workers have yet to find ended and clean, and what has changed since they last looked. */
async function everydayScope(sql: Sql): Promise<Scope> {
  const changed = await changedBetween(sql, await positionOfChore(sql, 'audit'), LAST_ID, MAX_NAMED);
  const scope: Scope = {};
  for (const kind of KINDS) {
    const ids = distinct([...present(changed[kind]), ...(await backlogOfKind(sql, kind, MAX_NAMED))]);
    scope[kind] = ids.length < MAX_NAMED ? ids : 'all';
  }
  return scope;
}

export function scopeFor(subjects: AuditSubject[]): Scope {
  const byKind = [...groupBy(subjects, ({ kind }) => kind)];
  return Object.fromEntries(byKind.map(([kind, own]) => [kind, own.map(({ subjectId }) => subjectId)]));
}
