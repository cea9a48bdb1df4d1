import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DelayProxy } from '../../bench/distance/process';
import { Nginx } from '../packaging/nginx';
import { runQiang } from '../servers';
import { Client, DevProcess, eventually, useQiang } from '../support';
import { booksOf, pageOf } from './support';

// Every process runs as it does for users, with the optimising compiler.
delete process.env.TEST_LOAD_CACHE;

const PAGES = resolve('.data/rehearsals');
const SMALL = '--crowd 1000 --seconds 5 --pay-within 3';
const HELD = /^It held a crowd/;

async function rehearse(url, adminToken, flags) {
  const cwd = join(PAGES, expect.getState().currentTestName.replace(/\W+/g, '-'));
  mkdirSync(cwd, { recursive: true });
  const run = await runQiang(
    ['rehearse', url, ...flags.split(' ').filter(Boolean)],
    { ADMIN_TOKEN: adminToken },
    { cwd },
  );
  process.stdout.write(run.stdout);
  const page = pageOf(run);
  expect(page.html).toContain('Every answer agrees with the books');
  const [, median, unit] = /<dt>Median answer<\/dt><dd>([\d.]+) (m?s)/.exec(page.html);
  return { ...page, code: run.code, medianMs: median * (unit === 's' ? 1_000 : 1) };
}

describe('qiang dev', () => {
  const dev = new DevProcess();
  beforeAll(() => dev.start());
  afterAll(() => dev.remove());
  const admin = () => new Client({ token: dev.settings.ADMIN_TOKEN, nextUrl: () => dev.url });

  it('holds a small crowd', async () => {
    const before = await booksOf(admin());
    expect(await rehearse(dev.url, dev.settings.ADMIN_TOKEN, SMALL)).toMatchObject({
      code: 0,
      headline: expect.stringMatching(HELD),
    });
    expect(await booksOf(admin())).toEqual(before);
  });

  it('takes a crowd of 10,000 with no flags', async () => {
    const { html } = await rehearse(dev.url, dev.settings.ADMIN_TOKEN, '');
    expect(html).toContain('<dt>People</dt><dd>10,000</dd>');
  });

  it('is left with no rehearsal by a command that is interrupted', async () => {
    // In this folder the command finds the token by itself.
    const command = spawn(
      process.execPath,
      [resolve('dist/src/main.js'), 'rehearse', dev.url, '--crowd', '500'],
      {
        cwd: dev.directory.path,
        env: {},
      },
    );
    let printed = '';
    command.stdout.on('data', (text) => (printed += text));
    await eventually(() => / [1-9]\d* ordered/.test(printed));
    // Under npx, npm passes on the Ctrl-C that the command has had from the terminal too.
    command.kill('SIGINT');
    await sleep(5);
    command.kill('SIGINT');
    expect(await once(command, 'close')).toEqual([130, null]);
    expect(printed).toContain('The rehearsal is removed.');
  });
});

describe('behind Nginx', () => {
  // Its one process takes no part, and reads the books over a MySQL that is never slow.
  const qiang = useQiang({ roles: ['api'], audited: true });
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map((each) => each.kill())));

  async function verdictWith({ apis = 2, workers = 1, env = {}, isExempt = true, prepare, flags = SMALL }) {
    const roles = [...Array(apis).fill('api'), ...Array(workers).fill('worker')];
    const settings = { REHEARSALS: 'on', TRUST_PROXY: '127.0.0.1', ...env };
    const processes = await Promise.all(roles.map((role) => qiang.spawn(role, settings)));
    started.push(...processes);
    const [upstreams, operator] = [processes.slice(0, apis), qiang.admin.via(qiang.apis[0])];
    const nginx = new Nginx();
    const exempt = (config) => config.replace('default 1;', '$& 127.0.0.1 0;');
    await nginx.start(upstreams, isExempt ? exempt : undefined);
    const before = await booksOf(operator);
    const undo = prepare?.(upstreams);
    try {
      return await rehearse(nginx.url, qiang.env.ADMIN_TOKEN, flags);
    } finally {
      undo?.();
      await nginx.stop().then(() => nginx.directory.remove());
      await Promise.all(processes.map((each) => each.kill()));
      expect(await booksOf(operator)).toEqual(before);
    }
  }

  /** Lets each API process run for a tenth of the time, as a container's CPU limit would. */
  function throttleApis(apis) {
    let tick = 0;
    const timer = setInterval(() => {
      apis.forEach((api, index) => ((tick + 2 * index) % 10 === 0 ? api.thaw() : api.freeze()));
      tick++;
    }, 5);
    return () => (clearInterval(timer), apis.forEach((api) => api.thaw()));
  }

  it('two API processes hold', async () => {
    expect((await verdictWith({})).headline).toMatch(HELD);
  });

  it('names a MySQL that is slow', async () => {
    const proxy = await new DelayProxy(qiang.env.MYSQL_URL, 200).start();
    started.push(proxy);
    expect((await verdictWith({ env: { MYSQL_URL: proxy.url } })).headline).toBe(
      'The first bottleneck is MySQL',
    );
  });

  const THROTTLED = {
    prepare: throttleApis,
    flags: '--crowd 3000 --stock 50 --seconds 10 --pay-within 3 --no-room',
  };

  it('names too few API processes, and its advice helps', async () => {
    const one = await verdictWith({ ...THROTTLED, apis: 1 });
    expect(one.headline).toBe('The first bottleneck is too few API processes');
    // Four that are throttled are still too few for this crowd, but answer it much sooner.
    expect((await verdictWith({ ...THROTTLED, apis: 4 })).medianMs).toBeLessThan(one.medianMs / 2);
  });

  it('takes a crowd of 10,000 with no flags', async () => {
    expect((await verdictWith({ flags: '' })).html).toContain('<dt>People</dt><dd>10,000</dd>');
  });

  it('names the shipped limit per address', async () => {
    expect((await verdictWith({ isExempt: false })).headline).toBe(
      "No verdict: the bottleneck was the proxy's limit per address",
    );
  });

  it("names Qiang's own limit per address", async () => {
    expect((await verdictWith({ env: { RATE_LIMIT_IP: '100/1' } })).headline).toBe(
      "No verdict: the bottleneck was Qiang's limit per address",
    );
  });

  // Last, because only a worker could finish what it leaves.
  it('names a missing worker', async () => {
    expect((await verdictWith({ workers: 0 })).headline).toBe('The first bottleneck is no worker');
  });
});
