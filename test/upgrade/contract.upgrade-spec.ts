import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { useQiang } from '../support';
import { ours, releases } from './build';
import { breachesOf } from './contract';

/** A `null` in these meant "all", dropped a guard or was ignored. The changelog has the upgrade step. */
const NO_LONGER_NULL = [
  ...['adjustment', 'amount', 'at', 'cancelUnpaid', 'challenge', 'claimsVisibility', 'earlyAccess', 'endsAt'],
  ...['expectedPrice', 'group', 'hideFigures', 'maxShare', 'minShare', 'passphrase', 'paymentGraceSeconds'],
  ...['paymentWindowSeconds', 'perUserLimit', 'price', 'quantity', 'raffle', 'recipients', 'restockQuantity'],
  ...['paidAt', 'startsAt', 'title', 'visibleAt', 'waitingList'],
];

const INTENDED_BREAKS = [
  ...NO_LONGER_NULL.map((name) => `field ${name} may no longer be null`),
  // These rules of the audit checked counters that only the gates needed.
  ...['returned_matches_moves', 'retaken_matches_moves', 'open_matches_orders'].map(
    (rule) => `value sale_${rule} is gone`,
  ),
  // The numbers of a sheet's rows were always whole.
  'field sales item field rows item changed from number to integer',
];

/** Their subject is gone. */
const GONE = ['REDIS_HASH_TAGS', 'qiang_gates_drifted gauge', 'qiang_gates_lagging gauge'];

const isIntended = (breach) => INTENDED_BREAKS.some((ending) => breach.endsWith(ending));

/** The variables that a build looks for when it reads its settings. */
function settingsOf(build) {
  const { loadSettings, SetupError } = build.load('platform/config/settings');
  const names = new Set();
  const emptyEnv = new Proxy({}, { get: (_, name) => void names.add(name) });
  expect(() => loadSettings(emptyEnv)).toThrow(SetupError);
  return [...names];
}

describe.each(releases)('the contract of $name', (release) => {
  const deployments = new Map(
    [release, ours].map((build) => [build, useQiang({ roles: [], migrate: false })]),
  );

  /** The name and type of each metric. */
  async function metricsOf(build) {
    const qiang = deployments.get(build);
    await build.run(qiang, 'migrate');
    const { text } = await qiang.admin.get('/metrics', { via: await build.spawn(qiang, 'all') });
    return text.match(/(?<=^# TYPE ).+/gm);
  }

  it('keeps every route, field, value, status and code', () => {
    const breaches = breachesOf(release.openapi, ours.openapi);
    expect(breaches.filter((breach) => !isIntended(breach))).toEqual([]);
  });

  it('keeps its migrations as they were released', () => {
    const files = readdirSync(join(release.directory, 'migrations')).filter((file) => file !== 'index.ts');
    expect(files).not.toEqual([]);
    for (const file of files)
      expect(ours.read(`migrations/${file}`)).toBe(release.read(`migrations/${file}`));
  });

  it('keeps every setting', () => {
    const [was, now] = [release, ours].map(settingsOf);
    expect(was).toContain('MYSQL_POOL_SIZE');
    expect(was.filter((name) => ![...now, ...GONE].includes(name))).toEqual([]);
  });

  it('keeps every metric', async () => {
    const [was, now] = await Promise.all([release, ours].map(metricsOf));
    expect(was).toContain('qiang_answers_total counter');
    expect(was.filter((metric) => ![...now, ...GONE].includes(metric))).toEqual([]);
  });
});
