import {
  countBy,
  eventually,
  inSeconds,
  itOnOneServer,
  outcomeOf,
  rush,
  sum,
  tally,
  useQiang,
} from '../support';
import { ASYNC, Gate } from '../support/gates';
import { useHeldRows } from '../support/held-rows';
import { meddlingWith } from '../support/meddling';
import { buy, polledToEnd, stepsOf } from '../support/steps';
import { decided, verdictOf } from '../support/tries';

const qiang = useQiang({ roles: ['all', 'all'], audited: true });
const { placeOrder, pay, cancel, expire, refund, report, stockOf } = stepsOf(qiang);
const { withJournalHeld, entriesIn, replay } = meddlingWith(qiang);
const hold = useHeldRows(qiang);

const tries = async (user, sale, body?) => outcomeOf(await buy(user, sale, body));
const setLimit = ({ id }, perUserLimit) => qiang.admin.patch(`/v1/admin/promotions/${id}`, { perUserLimit });

describe.each(['redis', 'database'])('the limit over %s sales', (strategy) => {
  const promotionOf = ({ sale, ...fields } = {}) =>
    qiang.createPromotion({ sale: { strategy, ...sale }, ...fields });

  it('counts units, unpaid and paid, and gets them back from a cancel, an expiry and a restock', async () => {
    const { sales } = await promotionOf({ sizes: 3, perUserLimit: 3, sale: { perUserLimit: 3 } });
    const [a, b, c] = sales;
    const user = qiang.user();
    await qiang.deposit(user.id, 1_000);
    const paid = await placeOrder(a, user, { quantity: 2 });
    await pay(paid);
    expect(await tries(user, b, { quantity: 2 })).toBe('limit_reached');
    const unpaid = await placeOrder(b, user);
    expect([await tries(user, c), await tries(user, b)]).toEqual(['limit_reached', 200]);

    await cancel(unpaid);
    await expire(await placeOrder(c, user));
    await eventually(async () => (await tries(user, b)) === 201);
    await refund(paid, { amount: 1 });
    expect(await tries(user, c)).toBe('limit_reached');
    await refund(paid, { amount: 1, restockQuantity: 1 });
    expect([await tries(user, c), await tries(user, a)]).toEqual([201, 'limit_reached']);
  });

  it('refunds a punctual payer who has since taken another size', async () => {
    const { sales } = await promotionOf();
    const [switcher, waiter] = [qiang.user(), qiang.user()];
    const orders = await rush(2, async (index) =>
      expire(await placeOrder(sales[0], [switcher, waiter][index])),
    );
    await eventually(async () => (await tries(switcher, sales[1])) === 201);

    const reports = await rush(2, (index) => report(orders[index], { paidAt: '2020-01-01T00:00:00Z' }));
    expect(reports.map(({ body }) => body.outcome)).toEqual(['late', 'applied']);
    expect(await tries(waiter, sales[1])).toBe('limit_reached');
  });

  it.each([
    ['slot', 201],
    ['promotion', 'limit_reached'],
  ])('per %s, answers %s in the next slot', async (limitPer, outcome) => {
    const slots = {
      timeZone: 'UTC',
      from: '2099-01-01',
      until: '2099-01-01',
      times: ['10:00', '20:00'],
      minutes: 60,
    };
    const { sales } = await promotionOf({ slots, limitPer });
    await rush(4, (index) =>
      qiang.admin.patch(`/v1/admin/sales/${sales[index].id}`, { startsAt: inSeconds(-60) }),
    );
    const user = qiang.user();
    expect([await tries(user, sales[0]), await tries(user, sales[1]), await tries(user, sales[3])]).toEqual([
      201,
      'limit_reached',
      outcome,
    ]);
  });

  it('can be set, raised and removed while it runs, and counts what was bought before', async () => {
    const promotion = await promotionOf({ sizes: 4, perUserLimit: undefined });
    const user = qiang.user();
    const outcomes = [];
    for (const [limit, size] of [
      [null, 0],
      [1, 1],
      [2, 1],
      [2, 2],
      [null, 2],
    ]) {
      await setLimit(promotion, limit);
      outcomes.push(await tries(user, promotion.sales[size]));
    }
    expect(outcomes).toEqual([201, 'limit_reached', 201, 'limit_reached', 201]);
  });
});

describe('the gate', () => {
  it('admits a first try at another size, which settlement rejects, and refuses the later ones itself', async () => {
    const { sales } = await qiang.createPromotion({ quantity: 1 });
    const [second, user] = [new Gate(qiang, 'sale', sales[1].id), qiang.user()];
    await placeOrder(sales[0], user);

    expect(await tries(user, second)).toBe('limit_reached');
    expect(tally(await rush(20, () => second.ask(user, ASYNC)))).toEqual({ limit_reached: 20 });

    expect(await qiang.sql('SELECT * FROM rejections WHERE userId = ?', [user.id])).toHaveLength(1);
    await second.expectLeft(1);
  });

  it('gives back, once, the unit of an entry that lost to a direct win in another size', async () => {
    const promotion = await qiang.createPromotion({ sizes: 1, quantity: 1 });
    const direct = {
      sku: 'direct',
      title: 'Shoe',
      price: 5,
      strategy: 'database',
      endsAt: inSeconds(600),
      releases: [{ quantity: 1 }],
    };
    const { sales } = (await qiang.admin.post(`/v1/admin/promotions/${promotion.id}/sales`, direct)).body;
    const [gate, user] = [new Gate(qiang, 'sale', sales[0].id), qiang.user()];

    const [pending, entries] = await withJournalHeld(sales[0], async ({ journal }) => {
      const answer = await gate.ask(user, ASYNC);
      await placeOrder(sales[1], user);
      return [answer, await entriesIn(journal)];
    });
    expect(outcomeOf(await polledToEnd(user, pending))).toBe('limit_reached');
    await replay(sales[0], entries);

    await gate.expectLeft(1);
    expect(await gate.repairs()).toEqual([]);
  });

  it('gives the limit back to a user whose admitted purchase met a pause', async () => {
    const { sales } = await qiang.createPromotion();
    const user = qiang.user();
    const pending = await withJournalHeld(sales[0], async () => {
      const answer = await user.post(`/v1/sales/${sales[0].id}/purchases`, {}, ASYNC);
      await qiang.admin.post(`/v1/admin/sales/${sales[0].id}/pause`);
      return answer;
    });
    expect(outcomeOf(await polledToEnd(user, pending))).toBe('paused');
    expect(await tries(user, sales[1])).toBe(201);
  });
});

describe('500 users who each race for eight sizes, through two processes', () => {
  const [USERS, SIZES, PAIRS] = [500, 8, 50];

  /**
   * A gate lets a request wait only so long for pending tries, so on a slow machine the last buyers may hear `sold_out` of
   * pairs whose tries are rejected afterwards. Now that all are settled, each such pair must go to the first who asks.
   */
  async function buyLeftovers(sales) {
    const bySize = await rush(SIZES, async (size) =>
      rush((await stockOf(sales[size])).available, () => buy(qiang.user(), sales[size])),
    );
    expect(bySize.flat().map(outcomeOf)).not.toContain('sold_out');
    return bySize.flat();
  }

  /** Returns how many users hold how many pairs, by the rows. */
  async function race({ id, sales }, meanwhile = () => undefined) {
    const users = Array.from({ length: USERS }, () => qiang.user());
    const ask = (user, size) =>
      decided(() => user.post(`/v1/sales/${sales[size % SIZES].id}/purchases`, {}, { key: 'once' }));
    const answers = await rush(USERS * SIZES, async (index) => {
      await meanwhile(index);
      const number = Math.floor(index / SIZES);
      return ask(users[number], index + number);
    });
    if (sales[0].strategy === 'redis') answers.push(...(await buyLeftovers(sales)));
    const holders = () =>
      qiang.sql(
        'SELECT userId, COUNT(*) AS pairs FROM orders o JOIN sales s ON s.id = o.saleId WHERE s.promotionId = ? GROUP BY userId',
        [id],
      );
    const won = answers.filter((answer) => verdictOf(answer) === 'won').length;
    expect(
      Object.keys(tally(answers)).filter((outcome) => !/^(20[01]|sold_out|limit_reached)$/.test(outcome)),
    ).toEqual([]);
    const counts = countBy(await holders(), ({ pairs }) => pairs);
    expect(sum(Object.entries(counts).map(([pairs, count]) => pairs * count))).toBe(won);
    return counts;
  }

  it.each([
    ['redis', 'no flush'],
    ['database', 'no flush'],
    ['redis', 'a flush of Redis'],
  ])(
    'get one pair at most, and every pair sells: on %s, with %s',
    async (strategy, fault) => {
      const promotion = await qiang.createPromotion({ sizes: SIZES, quantity: PAIRS, sale: { strategy } });
      const flush = (index) => index === 1_200 && fault !== 'no flush' && qiang.loseRedisKeys();

      expect(await race(promotion, flush)).toEqual({ 1: SIZES * PAIRS });
      await qiang.expectCleanAudit();
    },
    120_000,
  );

  itOnOneServer('it stalls enough by itself')(
    'leave no pair that cannot be had, though settlement stalls until the last of them has asked',
    async () => {
      const promotion = await qiang.createPromotion({ sizes: SIZES, quantity: PAIRS });
      let releases;
      const stall = async (index) => {
        if (index === 2_600)
          releases = rush(SIZES, (size) => hold('sales', promotion.sales[size]), { concurrency: 1 });
        if (index === USERS * SIZES - 1) await Promise.all((await releases).map((release) => release()));
      };

      expect(await race(promotion, stall)).toEqual({ 1: SIZES * PAIRS });
    },
  );

  it('get more without the guard, which the audit reports', async () => {
    const promotion = await qiang.createPromotion({
      sizes: SIZES,
      quantity: PAIRS,
      sale: { strategy: 'database' },
    });
    await qiang.sql('UPDATE quotas SET perUserLimit = NULL WHERE promotionId = ?', [promotion.id]);

    expect(await race(promotion)).toHaveProperty('8');
    const { violations } = (await qiang.admin.get(`/v1/admin/audit?promotionId=${promotion.id}`)).body;
    await setLimit(promotion, null);
    expect(violations).toContainEqual(
      expect.objectContaining({ invariant: 'user_within_promotion_limit', expected: 1, actual: 8 }),
    );
  }, 120_000);
});
