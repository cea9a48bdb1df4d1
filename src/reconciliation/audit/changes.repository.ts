import { distinct, idFloor, idRanges, isId, keyAhead, named, Sql, timeOfId } from '../../platform';
import { liveAmong } from '../live-subjects.repository';
import { type Kind, KINDS } from './invariants';

export interface AuditSubject {
  kind: Kind;
  subjectId: string;
}

export type IdsByKind = Partial<Record<Kind, string[]>>;

export const subjectsOf = (ids: IdsByKind): AuditSubject[] =>
  KINDS.flatMap((kind) => (ids[kind] ?? []).map((subjectId) => ({ kind, subjectId })));

/** A change adds a row to one of these, or is made to something that is still unsettled. So no write need announce itself. */
const GROWING_TABLES = ['sales', 'rains', 'orders', 'payments', 'refunds', 'ledger_entries', 'actions'];

/** Ids start with their creation time, so two ids are a period. */
const newIn = (table: string, joins = '') =>
  `${table} t FORCE INDEX (PRIMARY) ${joins} WHERE t.id >= :from AND t.id < :before`;
const orderOf = (alias: string, shardKey: string) =>
  `STRAIGHT_JOIN orders o ON o.id = ${alias}.orderId @sharded(AND o.saleId = ${alias}.${shardKey})`;

const SALES = [
  `SELECT id FROM ${newIn('sales')}`,
  `SELECT saleId FROM ${newIn('orders')}`,
  `SELECT o.saleId FROM ${newIn('payments', orderOf('t', 'saleId'))}`,
  `SELECT o.saleId FROM ${newIn('refunds', orderOf('t', 'subjectId'))}`,
];

/** The subjects that operators' actions with these `:targets` were about. */
const TARGETED: Partial<Record<Kind, string[]>> = {
  sale: [
    'SELECT id FROM sales WHERE id IN (:targets)',
    'SELECT saleId FROM orders WHERE id IN (:targets)',
    `SELECT o.saleId FROM refunds r ${orderOf('r', 'subjectId')} WHERE r.id IN (:targets)`,
  ],
  promotion: ['SELECT id FROM promotions WHERE id IN (:targets)'],
  rain: ['SELECT id FROM rains WHERE id IN (:targets)'],
};
const ACTIONS_PER_READ = 2_000;

/** The ledger counts as changed only if its new entries do not add up, since its invariant reads all of it. */
const CHANGED: Record<Kind, string[]> = {
  ledger: [`SELECT 'ledger' FROM ${newIn('ledger_entries')} HAVING SUM(amount) <> 0`],
  wallet: [`SELECT DISTINCT holder FROM ${newIn('ledger_entries')} AND account = 'wallet'`],
  packet: [`SELECT DISTINCT packetId FROM ${newIn('ledger_entries')} AND packetId IS NOT NULL`],
  sale: SALES,
  promotion: ['SELECT promotionId FROM sales WHERE id IN (:sale) AND promotionId IS NOT NULL'],
  rain: [
    `SELECT id FROM ${newIn('rains')}`,
    `SELECT rainId FROM ${newIn('ledger_entries')} AND rainId IS NOT NULL`,
  ],
};

/** The end of the millisecond by which some table has `count` rows since `from`. Nothing if none has that many. */
export async function endOfChanges(sql: Sql, from: string, count: number): Promise<string | undefined> {
  const ends = await Promise.all(GROWING_TABLES.map((table) => keyAhead(sql, table, 'id', from, count)));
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
  for (const kind of KINDS) {
    const values = { from, before, limit, sale: ['', ...(changed.sale ?? [])] };
    const ids = await sql.values(...named(`${CHANGED[kind].join(' UNION ')} LIMIT :limit`, values));
    changed[kind] = distinct([...(changed[kind] ?? []), ...ids]);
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
    for (const [kind, selects] of targets.length > 0 ? Object.entries(TARGETED) : []) {
      const ids = await sql.values(...named(selects.join(' UNION '), { targets }));
      actedOn[kind as Kind] = distinct([...(actedOn[kind as Kind] ?? []), ...ids]);
    }
  }
  return actedOn;
}

/** Those that can still change by themselves: they are live, or have a draw to come, unpaid orders, or refunds that Qiang is paying. */
export async function unsettledAmong(sql: Sql, ids: string[]): Promise<Set<string>> {
  const live = await liveAmong(sql, ids);
  const ended = ids.filter((id) => !live.has(id));
  if (ended.length === 0) return live;
  const statement = `SELECT s.id, s.promotionId FROM sales s WHERE (s.id IN (:ended) OR s.promotionId IN (:ended)) AND (
    EXISTS (SELECT 1 FROM orders FORCE INDEX (by_sale) WHERE saleId = s.id AND status = 'awaiting_payment')
    OR EXISTS (SELECT 1 FROM raffles WHERE id = s.id AND drawnAt IS NULL)
    OR s.id IN (SELECT o.saleId FROM refunds t FORCE INDEX (by_status) ${orderOf('t', 'subjectId')}
      WHERE t.status IN ('pending', 'failed') AND t.attempt > 0 AND t.givenUpAt IS NULL))`;
  return new Set([...live, ...(await sql.values(...named(statement, { ended })))]);
}
