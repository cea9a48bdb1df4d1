/** A server's global variables and status values, by their names in lower case. */
export type ServerValues = Partial<Record<string, string>>;

interface Rule {
  name: string;
  mustBe: string;
  accepts: (value: string) => boolean;
  /** The rule applies only while this variable is on, or is set. */
  while?: string;
}

const MIN_SEMI_SYNC_TIMEOUT_MS = 3_600_000;

const equalTo = (mustBe: string) => ({ mustBe, accepts: (value: string) => value === mustBe });

/** MariaDB and MySQL's older plugin say `master` and `slave`. */
function semiSyncRules(source: string, replica: string): Rule[] {
  const prefix = `rpl_semi_sync_${source}`;
  return [
    { name: `${prefix}_wait_point`, ...equalTo('AFTER_SYNC') },
    { name: `${prefix}_wait_no_${replica}`, ...equalTo('ON') },
    {
      name: `${prefix}_timeout`,
      mustBe: `${MIN_SEMI_SYNC_TIMEOUT_MS} or more`,
      accepts: (value: string) => Number(value) >= MIN_SEMI_SYNC_TIMEOUT_MS,
    },
    // It is off once the timeout has passed, and commits no longer wait for a replica.
    { name: `${prefix}_status`, ...equalTo('ON') },
  ].map((rule) => ({ ...rule, while: `${prefix}_enabled` }));
}

const RULES: Rule[] = [
  // MariaDB also has 3, which flushes more often than 1.
  { name: 'innodb_flush_log_at_trx_commit', mustBe: '1', accepts: (value) => ['1', '3'].includes(value) },
  {
    name: 'innodb_flush_method',
    mustBe: 'one that flushes',
    accepts: (value) => !['nosync', 'littlesync'].includes(value),
  },
  { name: 'innodb_redo_log_enabled', ...equalTo('ON') },
  { name: 'sync_binlog', ...equalTo('1'), while: 'log_bin' },
  {
    name: 'binlog_format',
    mustBe: 'ROW or MIXED',
    accepts: (value) => value !== 'STATEMENT',
    while: 'log_bin',
  },
  { name: 'group_replication_single_primary_mode', ...equalTo('ON'), while: 'group_replication_group_name' },
  ...semiSyncRules('source', 'replica'),
  ...semiSyncRules('master', 'slave'),
];

export const CHECKED_NAMES = [...new Set(RULES.flatMap((rule) => [rule.name, rule.while ?? []].flat()))];

/** A sentence for each setting by which the server could lose a commit. One that it does not have is passed over. */
export function risksOf(values: ServerValues): string[] {
  const isOn = (name: string) => !['', 'OFF'].includes(values[name] ?? '');
  return RULES.filter((rule) => rule.while === undefined || isOn(rule.while)).flatMap(
    ({ name, mustBe, accepts }) => {
      const value = values[name];
      return value === undefined || accepts(value) ? [] : `${name} must be ${mustBe}, and is ${value}.`;
    },
  );
}
