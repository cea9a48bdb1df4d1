import { risksOf } from '../../src/platform/database/durability-rules';

const SOUND = { innodb_flush_log_at_trx_commit: '1', log_bin: 'ON', sync_binlog: '1', binlog_format: 'ROW' };

const semiSync = (source, replica, changes = {}) => {
  const values = { enabled: 'ON', status: 'ON', wait_point: 'AFTER_SYNC', timeout: '4294967295' };
  const all = Object.entries({ ...values, [`wait_no_${replica}`]: 'ON', ...changes });
  return Object.fromEntries(all.map(([name, value]) => [`rpl_semi_sync_${source}_${name}`, value]));
};
const namesIn = (changes) => risksOf({ ...SOUND, ...changes }).map((risk) => risk.split(' ')[0]);

test.each([
  ['innodb_flush_log_at_trx_commit', '0'],
  ['innodb_flush_log_at_trx_commit', '2'],
  ['innodb_flush_method', 'nosync'],
  ['innodb_redo_log_enabled', 'OFF'],
  ['sync_binlog', '0'],
  ['sync_binlog', '100'],
  ['binlog_format', 'STATEMENT'],
])('%s = %s is a risk', (name, value) => {
  expect(namesIn({ [name]: value })).toEqual([name]);
});

test("MariaDB's defaults are none, since it then keeps no binary log", () => {
  expect(namesIn({ log_bin: 'OFF', sync_binlog: '0', binlog_format: 'MIXED' })).toEqual([]);
});

test('several primaries are a risk in a group, and only there', () => {
  const name = 'group_replication_single_primary_mode';
  expect(namesIn({ [name]: 'OFF', group_replication_group_name: '' })).toEqual([]);
  expect(namesIn({ [name]: 'OFF', group_replication_group_name: 'some-uuid' })).toEqual([name]);
});

describe.each([
  ['source', 'replica'],
  ['master', 'slave'],
])('semi-synchronous replication, named by %s', (source, replica) => {
  test.each([
    ['wait_point', 'AFTER_COMMIT'],
    ['timeout', '10000'],
    [`wait_no_${replica}`, 'OFF'],
    ['status', 'OFF'],
  ])('with %s = %s is a risk while it is enabled', (name, value) => {
    expect(namesIn(semiSync(source, replica, { [name]: value }))).toEqual([
      `rpl_semi_sync_${source}_${name}`,
    ]);
    expect(namesIn(semiSync(source, replica, { [name]: value, enabled: 'OFF' }))).toEqual([]);
  });
});
