import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, TemporaryDirectory } from '../servers';
import { eventually, useQiang } from '../support';
import { Kubernetes } from './kubernetes';

const OPERATOR = 'github.com/prometheus-operator/prometheus-operator@v0.85.0';
const [CORE, APPS, BATCH, POLICY, SCALING, MONITORING] = [
  'api/v1',
  'apis/apps/v1',
  'apis/batch/v1',
  'apis/policy/v1',
  'apis/autoscaling/v2',
  'apis/monitoring.coreos.com/v1',
].map((group) => `/${group}/namespaces/shop`);

const LEAST = { image: 'qiang:1', secrets: ['qiang'] };
const MOST = {
  ...LEAST,
  settings: { CURRENCY: 'EUR', PACKET_MAX_AMOUNT: 3_000_000, JWT_GROUPS_CLAIM: '$(ADMIN_TOKEN)' },
  filesSecret: 'qiang-files',
  api: { replicas: 3, autoscaling: { enabled: true } },
  monitoring: {
    podMonitor: { enabled: true, token: { name: 'scraper' } },
    alerts: { enabled: true },
    dashboard: { enabled: true },
  },
};

const qiang = useQiang({ roles: [], migrate: false });
const cluster = new Kubernetes();
const list = async (path) => (await cluster.call('GET', path)).items;
const namesIn = async (path) => (await list(path)).map(({ metadata }) => metadata.name);

beforeAll(async () => {
  await cluster.start();
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await cluster.call('POST', '/api/v1/namespaces', { metadata: { name: 'shop', labels } });
  const { Dir } = JSON.parse(
    execFileSync('go', ['mod', 'download', '-json', OPERATOR], { encoding: 'utf8' }),
  );
  for (const kind of ['podmonitors', 'prometheusrules']) {
    const definition = join(Dir, 'example/prometheus-operator-crd', `monitoring.coreos.com_${kind}.yaml`);
    await cluster.call(
      'POST',
      '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
      readFileSync(definition, 'utf8'),
    );
    await eventually(() => list(`${MONITORING}/${kind}`));
  }
}, 300_000);
afterAll(() => cluster.stop());

/** What a controller and a node would do with a template, but that the process is this checkout's, on loopback. */
async function podOf({ metadata: { name }, spec: { template } }) {
  const pod = await cluster.call('POST', `${CORE}/pods`, {
    ...template,
    metadata: { ...template.metadata, name },
  });
  const [container] = pod.spec.containers;
  const expand = (text) => text.replace(/\$\$|\$\((\w+)\)/g, (_, other) => (other ? qiang.env[other] : '$'));
  const env = Object.fromEntries(container.env.map(({ name, value }) => [name, expand(value)]));
  return { ...container, env: { ...env, HOST: '127.0.0.1', PORT: '0' } };
}

async function runMigrationJob() {
  const path = `${BATCH}/jobs/sale-migrate`;
  const { args, env } = await podOf(await eventually(() => cluster.call('GET', path), { timeoutMs: 60_000 }));
  expect(await qiang.cli(args, env)).toMatchObject({ code: 0 });
  await cluster.call('DELETE', `${CORE}/pods/sale-migrate`);
  const now = new Date().toISOString();
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  await cluster.call('PATCH', `${path}/status`, {
    status: { startTime: now, completionTime: now, succeeded: 1, conditions },
  });
}

const upgrade = (values) => cluster.helm(['upgrade', '--install', 'sale'], values);
const deploy = (values) => Promise.all([upgrade(values), runMigrationJob()]);

test.each([LEAST, MOST])('helm lint finds nothing (%#)', async (values) => {
  expect((await cluster.helm(['lint', '--strict'], values)).stdout).toContain('0 chart(s) failed');
});

test.each([
  [{ image: '' }, 'Set image'],
  [{ secrets: [] }, 'Set secrets'],
  [{ settings: { PAYOUTS: true } }, 'PAYOUTS'],
  [{ settings: { PORT: 80 } }, 'sets PORT itself'],
  [{ workers: { replicas: 4 } }, 'workers'],
  [{ monitoring: { podMonitor: { enabled: true } } }, 'read-only token'],
  ...[
    'MYSQL_URL',
    'OPERATOR_TOKENS',
    'WEBHOOK_SECRET',
    'STRIPE_SECRET_KEY',
    'WECHATPAY_API_V3_KEY',
    'OTEL_EXPORTER_OTLP_HEADERS',
  ].map((name) => [{ settings: { [name]: 'x' } }, `${name} is a secret`]),
])('refuses %j', async (values, message) => {
  await expect(cluster.helm(['template'], { ...LEAST, ...values })).rejects.toThrow(message);
});

describe('a release', () => {
  test('is accepted whole, migrates first, and its pods pass their probes and sell', async () => {
    await deploy(MOST);

    expect(await namesIn(`${POLICY}/poddisruptionbudgets`)).toEqual(['sale-api', 'sale-worker']);
    expect(await list(`${SCALING}/horizontalpodautoscalers`)).toMatchObject([{ spec: { minReplicas: 3 } }]);
    expect(await namesIn(`${MONITORING}/podmonitors`)).toEqual(['sale']);
    const [{ spec }] = await list(`${MONITORING}/prometheusrules`);
    expect(spec.groups[0].rules).toContainEqual(expect.objectContaining({ alert: 'QiangDown', for: '1m' }));

    for (const deployment of await list(`${APPS}/deployments`)) {
      const { args, env, startupProbe, readinessProbe, livenessProbe } = await podOf(deployment);
      expect(args.slice(0, 2)).toEqual(['serve', '--role']);
      expect(env).toMatchObject({ PACKET_MAX_AMOUNT: '3000000', JWT_GROUPS_CLAIM: '$(ADMIN_TOKEN)' });
      const via = await qiang.spawn(args[2], env);
      for (const { httpGet } of [startupProbe, readinessProbe, livenessProbe])
        expect(await qiang.anonymous.get(httpGet.path, { via })).toMatchObject({ status: 200 });
    }
    const [api] = await list(`${CORE}/pods`);
    expect(api.metadata.labels).toMatchObject((await list(`${CORE}/services`))[0].spec.selector);
    const sale = await qiang.createSale();
    await eventually(async () => (await qiang.user().post(`/v1/sales/${sale.id}/purchases`)).status === 201);
    expect((await qiang.anonymous.get('/v1/info')).body.currency).toBe('EUR');
  });

  test("has a dashboard whose queries parse, and ask for Qiang's metrics", async () => {
    const { data } = await cluster.call('GET', `${CORE}/configmaps/sale-dashboard`);
    const queries = JSON.parse(data['qiang.json']).panels.flatMap(({ targets }) =>
      targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m')),
    );
    const directory = new TemporaryDirectory();
    const rules = queries.map((expr, index) => ({ record: `panel_${index}`, expr }));
    writeFileSync(directory.join('rules.yml'), JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
    execFileSync(findProgram('promtool'), ['check', 'rules', directory.join('rules.yml')]);
    await directory.remove();

    const { text } = await qiang.admin.get('/metrics');
    const names = queries.join().match(/\b(qiang|process)_\w+/g);
    const isServed = (name) => text.includes(`# TYPE ${name.replace(/_(bucket|sum|count)$/, '')} `);
    expect(names.length).toBeGreaterThan(15);
    expect(names.filter((name) => !isServed(name))).toEqual([]);
  });

  test('takes new settings while it runs', async () => {
    await deploy({ ...MOST, settings: { ...MOST.settings, LOG_LEVEL: 'warn' } });
    const [{ spec }] = await list(`${APPS}/deployments`);
    expect(spec.template.spec.containers[0].env).toContainEqual({ name: 'LOG_LEVEL', value: 'warn' });
  });

  test('takes another image only once every old pod is gone', async () => {
    const next = { ...MOST, image: 'qiang:2' };
    await expect(upgrade(next)).rejects.toThrow('still runs qiang:1');

    await upgrade({ ...MOST, stopped: true });
    expect([await namesIn(`${APPS}/deployments`), await namesIn(`${CORE}/services`)]).toEqual([[], ['sale']]);
    await expect(upgrade(next)).rejects.toThrow('still runs qiang:1');

    await cluster.call('DELETE', `${CORE}/pods`);
    await deploy(next);
    const images = (await list(`${APPS}/deployments`)).map(
      ({ spec }) => spec.template.spec.containers[0].image,
    );
    expect(images).toEqual(['qiang:2', 'qiang:2']);
  });
});
