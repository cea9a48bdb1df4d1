import { REPLICATING, SHARDS, TemporaryDirectory } from '../servers';
import { outcomeOf, rush, tally, useQiang } from '../support';
import { useCrowds } from '../support/crowd';
import { startMysql } from '../support/servers';
import { stepsOf } from '../support/steps';
import { workflowOn } from './workflow';

const MOVE_TIMEOUT_MS = 400_000;

// Vitess has its VSchema and no tables. Qiang starts on one MySQL beside it.
const qiang = useQiang({ roles: [], migrate: false });
const gatherCrowd = useCrowds(qiang);
const { placeOrder, refund, report } = stepsOf(qiang);
const directory = new TemporaryDirectory();
let mysql;

beforeAll(async () => {
  mysql = await startMysql(directory.join('mysql'), { args: REPLICATING });
});
afterAll(() => mysql.kill().then(() => directory.remove()));

async function run(command) {
  const result = await qiang.cli([command]);
  expect(result).toMatchObject({ code: 0 });
}

const feedAfter = async (cursor) =>
  (await qiang.admin.get(`/v1/admin/events?limit=5${cursor ? `&cursor=${cursor}` : ''}`)).body;

/** Paid and partly refunded orders of several sales, stored without shard keys as version 0.1.0 did. */
async function makeHistory() {
  const sales = await rush(8, () => qiang.createSale());
  const orders = await rush(8, (index) => placeOrder(sales[index]));
  for (const order of orders) {
    await report(order);
    const { id } = (await refund(order, { amount: 100 })).body;
    await qiang.admin.post(`/v1/admin/refunds/${id}/complete`, { reference: `back-${id}` });
  }
  await qiang.admin.post(`/v1/admin/packets/${(await qiang.sendPacket()).id}/expire`);
  const old = qiang.vitess.tablets.at(-1);
  await old.sql(`UPDATE payments SET saleId = ''; UPDATE refunds SET subjectId = ''; UPDATE refund_steps SET subjectId = '';
    UPDATE events SET subjectId = ''; UPDATE actions SET subjectId = ''`);
  return { sales, orders };
}

it(
  'moves a running deployment from one MySQL onto shards',
  async () => {
    const { vitess } = qiang;
    const move = workflowOn(vitess, 'MoveTables');
    qiang.env.MYSQL_URL = mysql.url;
    await run('migrate');
    await qiang.spawn('all');
    await vitess.adopt(mysql, 'single');
    const { sales, orders } = await makeHistory();
    const deposit = () => qiang.admin.post('/v1/admin/wallets/dee/deposits', { amount: 7 }, { key: 'once' });
    const readAll = () =>
      Promise.all(
        orders
          .flatMap(({ id }) => [`orders/${id}`, `refunds?orderId=${id}`])
          .map(async (path) => (await qiang.admin.get(`/v1/admin/${path}`)).body),
      );
    const { nextCursor } = await feedAfter();
    const before = {
      deposit: (await deposit()).body,
      rows: await readAll(),
      page: await feedAfter(nextCursor),
    };
    const crowd = await gatherCrowd();

    await run('prepare-shards');
    await move.step(
      'create',
      '--source-keyspace=single',
      '--all-tables',
      '--sharded-auto-increment-handling=leave',
      '--tablet-types=primary',
    );
    await move.untilCopied();
    await move.expectNoDifference(['orders', 'ledger_entries']);
    await crowd.wins();
    const late = await placeOrder(sales[0]);
    await report(late);

    const stoppedMs = performance.now();
    await qiang.apis[0].stop();
    await run('prepare-shards');
    await move.step('switchtraffic', '--enable-reverse-replication=false');
    qiang.env.MYSQL_URL = vitess.url;
    expect((await qiang.cli(['serve'], { PORT: '0' })).stderr).toContain('qiang migrate');
    await run('migrate');
    await qiang.spawn('all');
    console.info(`Nothing was served for ${Math.round(performance.now() - stoppedMs)} ms.`);
    await qiang.readKeyPrefix();
    await move.step('complete', '--keep-data');
    await Promise.all([vitess.tablets.at(-1).kill(), mysql.kill()]);

    await crowd.wins();
    await crowd.leave();
    await Promise.all(crowd.gates.map((gate) => gate.agrees()));
    await crowd.expectStored(201, 202);
    await qiang.expectCleanAudit();
    expect({
      deposit: (await deposit()).body,
      rows: await readAll(),
      page: await feedAfter(nextCursor),
    }).toEqual(before);
    expect(
      (await qiang.sqlOnEach('SELECT COUNT(*) > 0 AS hasSome FROM wallets')).map(({ hasSome }) => hasSome),
    ).toEqual(SHARDS.map(() => 1));

    const others = await rush(8, (index) => placeOrder(sales[index]));
    for (const { id } of [orders[0], late])
      expect(tally(await rush(8, (index) => report(others[index], { reference: `ch_${id}` })))).toEqual({
        reference_reused: 8,
      });
    expect(outcomeOf(await refund(orders[1], { amount: 100 }))).toBe(201);
    await qiang.expectCleanAudit();
  },
  MOVE_TIMEOUT_MS,
);
