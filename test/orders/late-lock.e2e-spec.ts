import { newId } from '../../dist/src/platform/ids';
import { countBy, eventually, rush, unique, useQiang } from '../support';
import { batchMetricsOf } from '../support/batch-metrics';
import { Gate, inAllLanes } from '../support/gates';
import { stepsOf } from '../support/steps';

const CROWD = 20;

describe('a crowd whose batch locks its sale last', () => {
  const qiang = useQiang({ audited: true, hurried: true });
  const { cancel, placeOrder, stockOf } = stepsOf(qiang);

  const crowdAt = (sale, fields = {}) =>
    Array.from({ length: CROWD }, () => ({
      id: newId(new Date()),
      userId: unique('user'),
      at: Date.now(),
      ask: { quantity: 1 },
      grant: { price: sale.price, version: 1 },
      ...fields,
    }));
  const gateOf = (sale) => new Gate(qiang, 'sale', sale.id);
  const conflicts = async () => (await batchMetricsOf(qiang, 'settle-sale')).conflicts;

  /** As a gate would that admits them all. */
  function journal(sale, entries, lane = 0) {
    const record = JSON.stringify({ kind: 'sale', subjectId: sale.id, entries });
    const key = inAllLanes(gateOf(sale).partitionKey('journal'))[lane];
    return qiang.redis.xadd(key, '*', 'record', record, 'size', entries.length);
  }

  async function outcomesOf(...sales) {
    await gateOf(sales[0]).drained();
    const ids = sales.map(({ id }) => id);
    const orders = await qiang.sql('SELECT id FROM orders WHERE saleId IN (?)', [ids]);
    const rejections = await qiang.sql('SELECT reason FROM rejections WHERE subjectId IN (?)', [ids]);
    return countBy([...orders, ...rejections], ({ reason = 'won' }) => reason);
  }

  /**
   * Locks the sale, and starts each step once the one before waits in MySQL. Then it runs `meanwhile` on the connection
   * that has the lock, and lets go. A batch has read the sale by then, so it must find out at its commit.
   */
  async function behindLock(sale, steps, meanwhile?) {
    const connection = await qiang.pool.getConnection();
    const waiting = `SELECT id FROM information_schema.processlist WHERE id <> CONNECTION_ID()
      AND (info LIKE '%${sale.id}%FOR UPDATE%' OR info LIKE '%insert%quota_holdings%${sale.quotaId}%')`;
    const results = [];
    try {
      await connection.query('START TRANSACTION');
      await connection.query('SELECT id FROM sales WHERE id = ? FOR UPDATE', [sale.id]);
      for (const step of steps) {
        results.push(step());
        await eventually(async () => (await qiang.sqlOnEach(waiting)).length >= results.length);
      }
      await meanwhile?.(connection);
    } finally {
      await connection.query('COMMIT');
      connection.release();
    }
    return Promise.all(results);
  }

  async function expectConflicts(count, act) {
    const before = await conflicts();
    await act();
    expect((await conflicts()) - before).toBe(count);
  }

  it('shares the stock with another, and its gate hears of both', async () => {
    const sale = await qiang.createSale({ quantity: 2 * CROWD + 1, price: 0 });
    await expectConflicts(0, async () => {
      await behindLock(sale, [() => journal(sale, crowdAt(sale)), () => journal(sale, crowdAt(sale), 1)]);
      expect(await outcomesOf(sale)).toEqual({ won: 2 * CROWD });
    });

    expect(await batchMetricsOf(qiang, 'settle-sale')).toMatchObject({ lateLocks: 2 });
    expect(await gateOf(sale).terms()).toMatchObject({ gone: 2 * CROWD });
    expect(await stockOf(sale)).toMatchObject({ available: 1, sold: 2 * CROWD });
  });

  it.each([
    [2 * CROWD - 5, { won: 2 * CROWD - 5, sold_out: 5 }],
    [2 * CROWD, { won: 2 * CROWD }],
  ])('leaves the last of %i units to a batch that locks first', async (quantity, outcomes) => {
    const sale = await qiang.createSale({ quantity });
    await expectConflicts(1, async () => {
      await behindLock(sale, [() => journal(sale, crowdAt(sale)), () => journal(sale, crowdAt(sale), 1)]);
      expect(await outcomesOf(sale)).toEqual(outcomes);
    });

    const [release] = await qiang.sql('SELECT soldOutAt FROM releases WHERE saleId = ?', [sale.id]);
    expect(release.soldOutAt).not.toBeNull();
  });

  it.each([
    ['pause', {}, { paused: CROWD }],
    ['close', {}, { ended: CROWD }],
    ['removals', { quantity: 97 }, { won: 3, sold_out: CROWD - 3 }],
  ])('gives way to an operator who got there first with %s', async (verb, body, outcomes) => {
    const sale = await qiang.createSale({ quantity: 100 });
    await expectConflicts(1, async () => {
      const change = () => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`, body);
      await behindLock(sale, [change, () => journal(sale, crowdAt(sale))]);
      expect(await outcomesOf(sale)).toEqual(outcomes);
    });
  });

  it.each([
    ['has become quiet', 'quietUntil = UTC_TIMESTAMP(3) + INTERVAL 1 HOUR'],
    ['has ended, and so may be sealed', 'endsAt = UTC_TIMESTAMP(3)'],
  ])('does not commit in a sale that %s', async (_, change) => {
    const sale = await qiang.createSale({ quantity: 100 });
    const before = await conflicts();
    await expectConflicts(1, async () => {
      await behindLock(sale, [() => journal(sale, crowdAt(sale))], (connection) =>
        connection.query(`UPDATE sales SET ${change} WHERE id = ?`, [sale.id]),
      );
      await eventually(async () => (await conflicts()) > before);
      await qiang.sql('UPDATE sales SET quietUntil = NULL WHERE id = ?', [sale.id]);
      expect(await outcomesOf(sale)).toEqual({ won: CROWD });
    });
  });

  it('does not let an entry win that another worker has just rejected', async () => {
    const sale = await qiang.createSale({ quantity: 100 });
    const crowd = crowdAt(sale);
    const { id: entryId, userId } = crowd[7];
    const rejection = {
      subjectId: sale.id,
      entryId,
      userId,
      reason: 'paused',
      request: '{}',
      createdAt: new Date(),
    };
    await behindLock(sale, [() => journal(sale, crowd)], (connection) =>
      connection.query('INSERT INTO rejections (??) VALUES (?)', [
        Object.keys(rejection),
        Object.values(rejection),
      ]),
    );

    expect(await outcomesOf(sale)).toEqual({ won: CROWD - 1, paused: 1 });
  });

  it("holds users to a promotion's limit when they try two sizes at once", async () => {
    const { sales } = await qiang.createPromotion({ quantity: 100 });
    const [row] = await qiang.sql('SELECT id, quotaId FROM sales WHERE id = ?', [sales[0].id]);
    const first = crowdAt(sales[0]);
    const second = crowdAt(sales[1]).map((entry, index) => ({ ...entry, userId: first[index].userId }));
    await expectConflicts(1, async () => {
      await behindLock(row, [() => journal(sales[0], first), () => journal(sales[1], second, 1)]);
      expect(await outcomesOf(...sales)).toEqual({ won: CROWD, limit_reached: CROWD });
    });
  });

  it("keeps to a promotion's limit that has just been lowered", async () => {
    const { id, sales } = await qiang.createPromotion({
      quantity: 100,
      perUserLimit: 2,
      sale: { perUserLimit: 2 },
    });
    const [sale] = sales;
    const lower = () => qiang.admin.patch(`/v1/admin/promotions/${id}`, { perUserLimit: 1 });
    await behindLock(sale, [lower, () => journal(sale, crowdAt(sale, { ask: { quantity: 2 } }))]);

    expect(await outcomesOf(sale)).toEqual({ limit_reached: CROWD });
  });

  it('passes returning buyers, replays and refusals on, and commits the rest', async () => {
    const sale = await qiang.createSale({ quantity: 100 });
    const [open, cancelled] = [await placeOrder(sale), await placeOrder(sale)];
    await cancel(cancelled);
    const crowd = crowdAt(sale);
    Object.assign(crowd[0], { userId: open.userId });
    Object.assign(crowd[1], { userId: cancelled.userId });
    Object.assign(crowd[2], { ask: { quantity: 1, expectedPrice: 1 } });
    await expectConflicts(0, async () => {
      await journal(sale, [...crowd, crowd[3]]);
      expect(await outcomesOf(sale)).toEqual({ won: CROWD, purchase_in_progress: 1, price_changed: 1 });
    });
  });
});

describe('four workers', () => {
  const qiang = useQiang({ roles: ['api', 'worker', 'worker', 'worker', 'worker'], audited: true });

  it('race for the last units, and neither oversell nor leave one', async () => {
    const sale = await Gate.ofSale(qiang, { quantity: 1_700 });
    const release = await sale.holdJournal();
    const users = Array.from({ length: 2_000 }, () => qiang.user());
    // The gate admits them all, so only MySQL stands between them and the stock.
    const admitted = await rush(users.length, (index) =>
      eventually(async () => {
        const answer = await sale.ask(users[index], { headers: { prefer: 'respond-async' } });
        if (answer.status !== 202) await qiang.redis.del(sale.key('deducted'));
        return answer.status === 202;
      }),
    );
    const lanes = inAllLanes(sale.partitionKey('journal'));
    expect(await Promise.all(lanes.map((key) => qiang.redis.exists(key)))).toEqual([1, 1, 1, 1]);
    await release();
    await sale.agrees();

    const rejections = await qiang.sql('SELECT reason FROM rejections WHERE subjectId = ?', [sale.id]);
    expect(countBy(rejections, ({ reason }) => reason)).toEqual({ sold_out: admitted.length - 1_700 });
    expect(await sale.wins()).toHaveLength(1_700);
  });
});
