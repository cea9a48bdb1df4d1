// Runs the commands of docs/operations/restore.md, as they stand there, while a crowd buys and pays.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CuttingProxy } from '../../drill/faults/cutting-proxy';
import { SHOP } from '../providers/till';
import { TemporaryDirectory } from '../servers';
import { StripeStandIn } from '../servers/providers';
import { eventually, sum, useQiang } from '../support';
import { useWebhookReceiver } from '../support/webhook-receiver';

const [UNITS, BUYERS_AT_ONCE, PRICE] = [600, 8, 500];
/** How many pay before the backup, then before the point in time, and then in the time that is lost. */
const PHASE = 60;
const PATIENCE = { timeoutMs: 180_000, intervalMs: 250 };

const PAGE = readFileSync('docs/operations/restore.md', 'utf8');

/** The first block of commands under a heading. */
const commandsOf = (heading) => /```sh\n(.*?)```/s.exec(PAGE.split(`# ${heading}\n`)[1])[1];

describe.each([
  { how: 'the processes keep running, and Redis is lost', isRestarted: false, losesRedis: true },
  {
    how: 'the processes are restarted on a database of another name',
    isRestarted: true,
    database: 'restored',
  },
  {
    how: 'no witness is left, and the operator declares it',
    isRestarted: true,
    losesRedis: true,
    declares: true,
  },
])('a restore to a point in time, when $how', ({ isRestarted, losesRedis, declares, database }) => {
  const [stripe, home, link] = [new StripeStandIn(), new TemporaryDirectory(), new CuttingProxy()];
  stripe.callsPerSecond = 1_000;
  const receiver = useWebhookReceiver();
  beforeAll(() => stripe.start());
  const qiang = useQiang({
    roles: [],
    ownMysql: true,
    env: () => ({
      ...stripe.env,
      ...receiver.env,
      STRIPE_RATE: '500',
      PUBLIC_URL: 'https://qiang.example',
      RETURN_ORIGINS: SHOP,
    }),
  });
  let isCrowdOn = true;
  afterAll(async () => {
    isCrowdOn = false;
    await Promise.all([stripe.stop(), link.stop(), home.remove()]);
  });

  const read = async (path) => (await qiang.admin.get(`/v1/admin/${path}`)).body;
  const paidCount = () => stripe.books().payments.length;
  const untilMorePaid = (from = paidCount()) => eventually(() => paidCount() >= from + PHASE, PATIENCE);
  const startQiang = () => Promise.all(['api', 'api', 'worker'].map((role) => qiang.spawn(role)));

  async function run(heading, variables = {}) {
    const PATH = [home.path, process.env.PATH, resolve('.servers/bin')].join(':');
    const env = { ...qiang.env, ...variables, PATH, HOME: home.path, MYSQL_HOME: home.path };
    return (await promisify(execFile)('sh', ['-ec', commandsOf(heading)], { cwd: home.path, env })).stdout;
  }

  /** One buyer after another, each of whom pays or walks away at the first error. */
  async function shop(sale, wins) {
    while (isCrowdOn) {
      const user = qiang.user();
      const post = (path, body?) =>
        Promise.resolve()
          .then(() => user.post(path, body))
          .catch(() => ({}));
      const purchase = await post(`/v1/sales/${sale.id}/purchases`);
      if (purchase.status === 201) wins.push(purchase.body.orderId);
      const checkout =
        purchase.status === 201 &&
        (await post(`/v1/orders/${purchase.body.orderId}/checkouts`, { provider: 'stripe' }));
      if (checkout?.status === 201) stripe.pay(checkout.body);
      // The provider's notifications are sent once, so those of the outage are lost.
      for (const each of qiang.apis.length > 0 ? stripe.outbox.splice(0) : [])
        void stripe.deliver(each, `${qiang.url}/v1/providers/stripe/notifications`);
      await sleep(checkout ? 200 : 50);
    }
  }

  it('sells no unit twice, and ends every payment as an order or a refund', async () => {
    const { port, password } = qiang.mysqlServer;
    const url = new URL(qiang.env.MYSQL_URL);
    const DATABASE = url.pathname.slice(1);
    url.port = (await link.start(port)).port;
    qiang.env.MYSQL_URL = url.href;
    await writeFile(
      home.join('my.cnf'),
      `[client]\nhost=127.0.0.1\nport=${port}\nuser=qiang\npassword=${password}\n`,
    );
    await writeFile(
      home.join('qiang'),
      `#!/bin/sh\nexec '${process.execPath}' '${resolve('dist/src/main.js')}' "$@"\n`,
      { mode: 0o755 },
    );
    await startQiang();
    const sale = await qiang.createSale({ quantity: UNITS, price: PRICE, paymentWindowSeconds: 3_000 });
    const wins = [];
    const crowd = Promise.all(Array.from({ length: BUYERS_AT_ONCE }, () => shop(sale, wins)));

    await untilMorePaid();
    await run('Take a backup', { DATABASE });
    await untilMorePaid();
    const winsToKeep = [...wins];
    const until = new Date(Math.ceil(Date.now() / 1_000) * 1_000 + 1_000);
    // The count of beats, by which a loss is noticed, is raised and read each second.
    await eventually(() => Date.now() > until.getTime() + 3_000);
    await untilMorePaid();

    await link.leadTo(null);
    const others =
      'SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()';
    for (const { id } of await qiang.sql(others))
      await qiang.sql('KILL ?', [id]).catch(() => 'It had ended by itself.');
    if (isRestarted) await Promise.all(qiang.processes.map((process) => process.kill()));
    const UNTIL = until.toISOString().slice(0, 19).replace('T', ' ');
    await run('Restore to a point in time', { DATABASE, TARGET: database ?? DATABASE, UNTIL });
    if (losesRedis) await qiang.loseRedisKeys();
    if (database) qiang.env.MYSQL_URL = Object.assign(url, { pathname: `/${database}` }).href;
    const orderIds = async () =>
      (await qiang.sql('SELECT id FROM ??.orders', [database ?? DATABASE])).map(({ id }) => id);
    const restored = await orderIds();
    expect(restored).toEqual(expect.arrayContaining(winsToKeep));
    expect(wins.filter((id) => !restored.includes(id)).length).toBeGreaterThan(PHASE / 2);

    await link.leadTo(port);
    if (declares) await run('Declare it');
    if (isRestarted) await startQiang();
    await eventually(
      async () => expect(await read(`sales/${sale.id}`)).toMatchObject({ status: 'paused' }),
      PATIENCE,
    );
    expect(await read('recovery')).toMatchObject({ heldSince: expect.any(String) });

    // The application has missed some events, so their orders cannot be reinstated.
    const missed = wins.filter((id) => !restored.includes(id)).filter((_, index) => index % 5 === 0);
    const events = receiver.tries
      .filter(({ event }) => !missed.includes(event.data.id))
      .map(({ body }) => body);
    await writeFile(home.join('events.jsonl'), events.join('\n'));
    expect((await orderIds()).sort()).toEqual(restored.sort());
    expect(await run('Recover')).toContain('The hold has ended');

    await eventually(async () => (await read(`sales/${sale.id}`)).stock.available === 0, PATIENCE);
    isCrowdOn = false;
    await crowd;
    const { payments } = stripe.books();
    const paid = await eventually(async () => {
      const orders = await qiang.admin.list(`/v1/admin/orders?saleId=${sale.id}&status=paid`);
      const refunded = stripe.books().refunds.map(({ paymentReference }) => paymentReference);
      const ended = [...orders.map(({ payment }) => payment.reference), ...refunded];
      expect(ended.sort()).toEqual(payments.map(({ reference }) => reference).sort());
      return orders;
    }, PATIENCE);
    const { refunds } = stripe.books();
    const strays = await qiang.admin.list('/v1/admin/recovery/strays');
    const reinstated = strays.filter(({ status }) => status === 'reinstated');
    expect(sum(refunds.map(({ amount }) => amount))).toBe(refunds.length * PRICE);
    expect(paid.length).toBeLessThanOrEqual(UNITS);
    expect([reinstated.length > 0, refunds.length > 0]).toEqual([true, true]);
    await qiang.expectCleanAudit();
    console.log(
      `${payments.length} payments: ${paid.length} orders, ${reinstated.length} of them reinstated, and ${refunds.length} refunds.`,
    );
  });
});
