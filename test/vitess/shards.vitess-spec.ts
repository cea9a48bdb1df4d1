import { hash, randomUUID } from 'node:crypto';
import { withDatabase } from '../../dist/src/cli/with-database';
import { outwaitNewColumns } from '../../dist/src/platform/database/vitess-schema';
import { keyspaceIdOf } from '../../src/platform/database/vschema';
import { SHARDS } from '../servers';
import { eventually, outcomeOf, rush, tally, unique, useQiang } from '../support';
import { stepsOf } from '../support/steps';

const qiang = useQiang({ roles: ['api', 'all'], audited: true });

const { placeOrder, report, untilStatus } = stepsOf(qiang);
const shardOf = (key) => SHARDS.findLastIndex((range) => range.split('-')[0] <= keyspaceIdOf(key));
const audit = async () => (await qiang.admin.get('/v1/admin/audit')).body;
const rowsOn = async (shard, rows, values) =>
  (await qiang.primaries[shard].query(`SELECT * FROM ${rows}`, values))[0];

async function onShard(shard, make) {
  for (;;) {
    const made = await make();
    if (shardOf(made.id) === shard) return made;
  }
}

const saleOn = (shard) => onShard(shard, () => qiang.createSale({ quantity: 100 }));
const packetOn = (shard) => onShard(shard, () => qiang.sendPacket());
const userOn = (shard) => onShard(shard, () => qiang.user());

/** While `act` runs, whoever does this to that table of Vitess's own has to wait. */
async function whileStalling(event, act) {
  const holders = await Promise.all(qiang.primaries.map((pool) => pool.getConnection()));
  for (const holder of holders) await holder.query(`DO GET_LOCK('stall', 0)`);
  await qiang.sqlOnEach(
    `CREATE TRIGGER _vt.stall BEFORE ${event} FOR EACH ROW DO GET_LOCK('stall', 60), RELEASE_LOCK('stall')`,
  );
  try {
    return await act();
  } finally {
    for (const holder of holders) holder.destroy();
    await qiang.sqlOnEach('DROP TRIGGER _vt.stall');
  }
}

const withoutCommitsAcrossShards = (act) => whileStalling('INSERT ON _vt.dt_state', act);
/** The shard that leads a transaction commits, and the others stay prepared. */
const whileHalfCommitting = (act) => whileStalling('DELETE ON _vt.redo_state', act);

describe('with no commit across shards', () => {
  it('sells two sales on different shards at once, takes their payments and rebuilds their gates', async () => {
    const sales = [await saleOn(0), await saleOn(1)];
    const [packet, stranger] = [await packetOn(0), await userOn(1)];

    await withoutCommitsAcrossShards(async () => {
      const orders = await rush(40, (index) => placeOrder(sales[index % 2]));
      expect(tally(await rush(40, (index) => report(orders[index])))).toEqual({ 201: 40 });
      await qiang.loseRedisKeys();
      for (const sale of sales) {
        await eventually(
          async () => (await qiang.user().post(`/v1/sales/${sale.id}/purchases`)).status === 201,
        );
        await eventually(
          async () => (await qiang.sql('SELECT 1 FROM repairs WHERE subjectId = ?', [sale.id])).length > 0,
        );
      }
      // The control: this one does cross them.
      expect((await stranger.post(`/v1/packets/${packet.id}/claims`)).status).not.toBe(201);
    });

    for (const [shard, { id }] of sales.entries()) {
      expect(await rowsOn(shard, 'payments WHERE saleId = ?', [id])).toHaveLength(20);
      expect(await rowsOn(1 - shard, 'events WHERE payload LIKE ?', [`%${id}%`])).toEqual([]);
    }
  });
});

it('takes a reference once, though two orders on different shards race for it', async () => {
  const sales = [await saleOn(0), await saleOn(1)];
  for (let round = 0; round < 10; round++) {
    const [orders, reference] = [await rush(2, (index) => placeOrder(sales[index])), unique('r')];
    expect(tally(await rush(2, (index) => report(orders[index], { reference })))).toEqual({
      201: 1,
      reference_reused: 1,
    });
  }
});

it('does not deadlock over wallets that claim on both shards at once', async () => {
  const users = Array.from({ length: 60 }, () => qiang.user());
  const packets = await rush(12, () => qiang.sendCampaign({ amount: 600, count: 60, strategy: 'database' }));

  const claim = (index) => users[index % 60].post(`/v1/packets/${packets[Math.floor(index / 60)].id}/claims`);
  await rush(720, (index) => eventually(async () => (await claim(index)).status < 300), { concurrency: 240 });
  expect(qiang.logs).not.toContain('Lock wait timeout');
});

it('frees a silent transaction of its locks within G5 whatever its time limit, and then gives it all its time', async () => {
  const { id } = await qiang.createSale({ title: 'Tea' });
  const lock = ['SELECT id FROM sales WHERE id = ? FOR UPDATE SKIP LOCKED', [id]];
  const limits = [];
  const work = async (tx) => {
    await tx.run(`UPDATE sales SET title = CONCAT(title, 'pot') WHERE id = ?`, [id]);
    limits.push(...(await tx.values('SELECT @@transaction_timeout')));
    if (limits.length === 1) await eventually(async () => (await qiang.sql(...lock)).length === 1);
    // With the first try, this is more than the whole limit.
    else await tx.values('SELECT SLEEP(11)');
    await tx.rows(...lock);
  };
  await withDatabase({ mysqlUrl: qiang.env.MYSQL_URL }, (database) => database.transaction(work, 20_000));

  expect(limits).toEqual([10_000, 20_000]);
  expect(await qiang.sql('SELECT title FROM sales WHERE id = ?', [id])).toEqual([{ title: 'Teapot' }]);
});

it('lets a migration name a column that vtgate has yet to hear of', () =>
  withDatabase({ mysqlUrl: qiang.env.MYSQL_URL }, async (_, source) => {
    const [statement, runner] = ['SELECT extra FROM event_gaps WHERE extra = 1', source.createQueryRunner()];
    await expect(runner.query(statement)).rejects.toThrow('extra');
    outwaitNewColumns(runner);
    const reading = runner.query(statement);
    await qiang.sql('ALTER TABLE event_gaps ADD extra INT');
    expect(await reading.finally(() => qiang.sql('ALTER TABLE event_gaps DROP extra'))).toEqual([]);
  }));

it('answers an erasure while its sweep waits for a commit that does not end, and finishes it afterwards', async () => {
  const { id } = await qiang.createSale();
  const user = qiang.user();
  await report(await placeOrder({ id }, user));
  await qiang.admin.post(`/v1/admin/sales/${id}/close`);
  // It is too young for Vitess to end it.
  await qiang.sqlOnEach(`INSERT INTO _vt.dt_state VALUES ('stuck', 1, (UNIX_TIMESTAMP() + 3600) * 1e9)`);
  let answer;
  const asking = qiang.admin
    .post(`/v1/admin/users/${user.id}/erasure`)
    .then((response) => (answer = response));
  await eventually(() => answer !== undefined).finally(() =>
    qiang.sqlOnEach(`DELETE FROM _vt.dt_state WHERE dtid = 'stuck'`),
  );

  expect(await asking).toMatchObject({ status: 202, body: { status: 'running' } });
  await untilStatus(`erasures/${answer.body.id}`, 'done');
});

describe('while a commit has reached only one shard', () => {
  it('the audit waits for the rest, and reports nothing', async () => {
    const [packet, user] = [await packetOn(0), await userOn(1)];
    const asked = await whileHalfCommitting(async () => {
      const claim = user.post(`/v1/packets/${packet.id}/claims`);
      await eventually(async () => (await rowsOn(0, 'claims WHERE packetId = ?', [packet.id])).length === 1);
      expect(await rowsOn(1, 'wallets WHERE userId = ?', [user.id])).toEqual([]);
      const result = audit();
      await qiang.whileTablesAreLocked(['_vt.dt_state'], () =>
        untilWaiting('select%dtid from _vt.dt_state%'),
      );
      return { claim, result };
    });
    expect(await asked.result).toEqual({ ok: true, violations: [] });
    await asked.claim;
  });

  it("a repeat of a withdrawal gets the first one's answer, and not that the wallet is empty", async () => {
    const stored = (key) => ({ key, id: hash('sha256', key, 'base64') });
    const [user, { key }] = [await userOn(0), await onShard(1, () => stored(randomUUID()))];
    await qiang.deposit(user.id, 5);
    const withdraw = () =>
      qiang.admin.post(`/v1/admin/wallets/${user.id}/withdrawals`, { amount: 5 }, { key });
    const answers = await whileHalfCommitting(async () => {
      const first = withdraw();
      await eventually(async () => (await qiang.balance(user.id)) === 0);
      const repeat = withdraw();
      await untilWaiting('%idempotency_keys%share%');
      return [first, repeat];
    });
    expect((await Promise.all(answers)).map(outcomeOf)).toEqual([201, 200]);
  });

  it('the feed steps over no event', async () => {
    await Promise.all(qiang.workers.map((worker) => worker.stop()));
    const read = async (cursor) =>
      (await qiang.admin.get(`/v1/admin/events?limit=500${cursor ? `&cursor=${cursor}` : ''}`)).body;
    let page = await read();
    while (page.items.length > 0) page = await read(page.nextCursor);
    const direct = await rush(2, (index) =>
      onShard(1 - index, () => qiang.createSale({ strategy: 'database' })),
    );
    for (const sale of direct) await placeOrder(sale);

    const pages = await whileHalfCommitting(async () => {
      const first = read(page.nextCursor);
      await eventually(async () => (await rowsOn(0, 'events WHERE position IS NULL')).length === 0);
      const second = read(page.nextCursor);
      await untilWaiting('%events%share%');
      return [first, second];
    });
    for (const { items } of await Promise.all(pages))
      expect(items.map(({ data }) => data.saleId)).toEqual(direct.map(({ id }) => id));
    await qiang.spawn('all');
  });
});

it('audits clean again and again while a crowd claims, and finds a cent that goes missing meanwhile', async () => {
  const packet = await qiang.sendCampaign({ amount: 1_000_000, count: 100_000 });
  const victim = qiang.user();
  await victim.post(`/v1/packets/${packet.id}/claims`);
  let isOver = false;
  const crowd = rush(16, async () => {
    while (!isOver) await qiang.user().post(`/v1/packets/${packet.id}/claims`);
  });
  const change = (cents) =>
    qiang.sql('UPDATE ledger_entries SET amount = amount + ? WHERE holder = ?', [cents, victim.id]);
  try {
    for (let round = 0; round < 5; round++) expect(await audit()).toEqual({ ok: true, violations: [] });
    await change(-1);
    const { violations } = await audit().finally(() => change(1));
    expect(violations).toContainEqual({
      invariant: 'ledger_sums_to_zero',
      subject: 'ledger',
      expected: 0,
      actual: -1,
    });
    expect(violations.filter(({ invariant }) => invariant === 'claim_paid_to_wallet')).toMatchObject([
      { subject: `${packet.id}:${victim.id}` },
    ]);
  } finally {
    isOver = true;
    await crowd;
  }
});

function untilWaiting(statement) {
  const waiting = 'SELECT 1 FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND info LIKE ?';
  return eventually(async () => (await qiang.sqlOnEach(waiting, [statement])).length > 0);
}
