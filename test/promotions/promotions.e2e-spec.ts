import { PromotionTerms1799400000200 } from '../../migrations/1799400000200-promotion-terms';
import { partitionOf } from '../../dist/src/gate/gate-keys';
import { eventually, inSeconds, outcomeOf, rush, unique, useQiang } from '../support';
import { rerun } from '../support/rerun';
import { buy, stepsOf } from '../support/steps';

const qiang = useQiang({ audited: true });
const { read, placeOrder } = stepsOf(qiang);

const WEEK = {
  timeZone: 'Asia/Shanghai',
  from: '2099-11-05',
  until: '2099-11-11',
  times: ['10:00', '20:00'],
  minutes: 60,
};
const offer = (sku, fields = {}) => ({
  sku,
  title: 'Shoe',
  price: 500,
  releases: [{ quantity: 5 }],
  ...fields,
});
const lone = (sku, fields = {}) => offer(sku, { endsAt: inSeconds(3600), ...fields });
const create = (body, options?) =>
  qiang.admin.post('/v1/admin/promotions', { title: 'Drop', ...body }, options);
const operate = ({ id }, verb, body?, options?) =>
  qiang.admin.post(`/v1/admin/promotions/${id}/${verb}`, body, options);
const editSale = ({ id }, body) => qiang.admin.patch(`/v1/admin/sales/${id}`, body);
const tries = async (user, sale, body?) => outcomeOf(await buy(user, sale, body));

describe('creating', () => {
  it('makes each sale once in each slot, all in one partition, and once for a key', async () => {
    const body = {
      perUserLimit: 1,
      slots: WEEK,
      sales: [offer('a'), offer('b')],
      earlyAccess: { group: 'vip', seconds: 600 },
    };
    const [first, repeat] = [await create(body, { key: 'week' }), await create(body, { key: 'week' })];
    const { id, sales, slots } = first.body;

    expect([first.status, repeat.status, repeat.body.id]).toEqual([201, 200, id]);
    expect(repeat.body.sales.map((sale) => sale.id)).toEqual(sales.map((sale) => sale.id));
    expect([slots.length, sales.length]).toEqual([14, 28]);
    const hours = { startsAt: '2099-11-05T12:00:00.000Z', endsAt: '2099-11-05T13:00:00.000Z' };
    expect(slots[1]).toEqual({ ...hours, saleIds: [sales[2].id, sales[3].id], roomId: null });
    expect(await read(`sales/${sales[3].id}`)).toMatchObject({
      ...hours,
      sku: 'b',
      promotionId: id,
      earlyAccess: body.earlyAccess,
      stock: { loaded: 5 },
    });
    expect(new Set([id, ...sales.map((sale) => sale.id)].map(partitionOf)).size).toBe(1);
    expect(await qiang.admin.list('/v1/admin/promotions')).toContainEqual(
      expect.objectContaining({ id, saleCount: 28, status: 'scheduled' }),
    );
    expect(await qiang.admin.list(`/v1/admin/sales?promotionId=${id}`)).toHaveLength(28);
  });

  it('takes 2,000 sales in their order, pauses them together, and takes no more', async () => {
    const skus = Array.from({ length: 2_000 }, (_, index) => `many-${index}`);
    const { body } = await create({ sales: skus.map((sku) => lone(sku)) });
    expect((await operate(body, 'pause')).body.sales.map(({ sku, status }) => `${sku} ${status}`)).toEqual(
      skus.map((sku) => `${sku} paused`),
    );
    expect(await tries(qiang.user(), body.sales[1_999])).toBe('paused');
    expect((await operate(body, 'sales', lone('more'))).body.errors).toMatchObject([
      { field: 'sales', code: 'too_many_sales' },
    ]);
    await operate(body, 'close');
  });

  it.each([
    ['slots.times', 'overlapping_slots', { slots: { ...WEEK, times: ['10:00', '10:59'] } }],
    ['slots.times', 'overlapping_slots', { slots: { ...WEEK, times: ['00:30', '23:45'] } }],
    ['slots.times', 'not_a_time_of_day', { slots: { ...WEEK, times: ['24:00'] } }],
    ['slots.timeZone', 'not_a_time_zone', { slots: { ...WEEK, timeZone: 'Asia/Atlantis' } }],
    ['slots.until', 'not_after_start', { slots: { ...WEEK, until: '2099-11-04' } }],
    ['slots', 'too_many_sales', { slots: { ...WEEK, until: '2150-01-01' } }],
    [
      'sales',
      'too_many_sales',
      { slots: WEEK, sales: Array.from({ length: 143 }, (_, index) => offer(`${index}`)) },
    ],
    ['sales.1.sku', 'repeated_sku', { slots: WEEK, sales: [offer('a'), offer('a')] }],
    ['sales.1.sku', 'repeated_sku', { sales: [lone('a'), lone('a')] }],
    ['sales.0.endsAt', 'set_by_promotion', { slots: WEEK, sales: [lone('a')] }],
    [
      'sales.0.releases.0.at',
      'set_by_promotion',
      { slots: WEEK, sales: [offer('a', { releases: [{ quantity: 1, at: inSeconds(9) }] })] },
    ],
    ['sales.0.group', 'set_by_promotion', { group: 'staff', sales: [lone('a', { group: 'vip' })] }],
    ['sales.1.endsAt', 'required', { sales: [lone('a'), offer('b')] }],
    ['sales.1.endsAt', 'not_after_start', { sales: [lone('a'), lone('b', { startsAt: inSeconds(7200) })] }],
    ['limitPer', 'needs_slots', { limitPer: 'slot', sales: [lone('a')] }],
    ['sales', 'bad_list', { sales: [] }],
  ])('refuses %s as %s, and creates nothing', async (field, code, fields) => {
    const count = () =>
      qiang.sql(
        'SELECT (SELECT COUNT(*) FROM sales) + (SELECT COUNT(*) FROM promotions) + (SELECT COUNT(*) FROM quotas) AS n',
      );
    const before = await count();
    expect(await create({ sales: [offer('a')], ...fields })).toMatchObject({
      status: 400,
      body: { errors: [{ field, code }] },
    });
    expect(await count()).toEqual(before);
  });
});

describe('the public view', () => {
  it('has the slots, the visible sales and the time, for a CDN', async () => {
    const { body } = await create({
      slots: WEEK,
      sales: [offer('a'), offer('b', { visibleAt: '2099-01-01T00:00:00Z' })],
    });
    const askedMs = Date.now();
    const { status, headers, body: shown } = await qiang.anonymous.get(`/v1/promotions/${body.id}`);

    expect([status, headers['cache-control']]).toEqual([200, 'public, max-age=0, s-maxage=1']);
    expect(Date.parse(shown.serverTime)).toBeGreaterThan(askedMs - 1_000);
    expect(Date.parse(shown.serverTime)).toBeLessThan(Date.now() + 1_000);
    expect(shown.sales.map(({ sku }) => sku)).toEqual(Array(14).fill('a'));
    expect(shown.slots[0].saleIds).toEqual([shown.sales[0].id]);
    expect(shown.sales[0]).toMatchObject({ nextReleaseAt: shown.slots[0].startsAt, nextReleaseUnits: 5 });
    expect(shown.sales[0]).not.toHaveProperty('stock');
  });

  it('does not know a promotion with no visible sale', async () => {
    const { id, sales } = await qiang.createPromotion({ sale: { visibleAt: inSeconds(600) } });
    for (const unknown of [id, sales[0].id, 'x'])
      expect(outcomeOf(await qiang.anonymous.get(`/v1/promotions/${unknown}`))).toBe('not_found');
  });

  it('says how much is sold, unless the figures are hidden', async () => {
    const { id, sales } = (await create({ sales: [lone('a'), lone('b', { hideFigures: true })] })).body;
    await qiang.anonymous.get(`/v1/promotions/${id}`);
    await rush(8, (index) => placeOrder(sales[index % 2]));
    await qiang.admin.post(`/v1/admin/sales/${sales[1].id}/releases`, { quantity: 9 });
    await eventually(async () =>
      expect((await qiang.anonymous.get(`/v1/promotions/${id}`)).body.sales).toMatchObject([
        { releasedUnits: 5, soldUnits: 4, available: 1 },
        { releasedUnits: null, soldUnits: null, nextReleaseUnits: null, available: 1 },
      ]),
    );
    expect(await read(`sales/${sales[1].id}`)).toMatchObject({ soldUnits: 4, available: 10 });
    const hidden = await qiang.createPromotion({ hideFigures: true, sale: { hideFigures: false } });
    expect(hidden.sales[0].hideFigures).toBe(true);
  });

  it('promises for the start only what early access has left', async () => {
    const [startsAt, later] = [inSeconds(600), inSeconds(900)];
    const releases = [{ quantity: 5 }, { quantity: 7, at: later }];
    const { id, sales } = await qiang.createPromotion({
      sizes: 1,
      earlyAccess: { group: 'vip', seconds: 900 },
      sale: { startsAt, releases },
      perUserLimit: 3,
    });
    for (const [quantity, nextReleaseUnits] of [
      [3, 2],
      [2, 0],
    ]) {
      await placeOrder(sales[0], qiang.user(undefined, { groups: ['vip'] }), { quantity });
      const next = { nextReleaseAt: startsAt, nextReleaseUnits };
      expect(await read(`sales/${sales[0].id}`)).toMatchObject(next);
      await eventually(async () => {
        expect((await qiang.anonymous.get(`/v1/sales/${sales[0].id}`)).body).toMatchObject(next);
        expect((await qiang.anonymous.get(`/v1/promotions/${id}`)).body.sales).toMatchObject([next]);
      });
    }
    expect((await editSale(sales[0], { startsAt: inSeconds(-1) })).body).toMatchObject({
      nextReleaseAt: later,
      nextReleaseUnits: 7,
    });
  });

  it('lists sales by promotion, sku and status', async () => {
    const [now, later] = [unique('now'), unique('later')];
    const { id } = (await create({ sales: [lone(now), lone(later, { startsAt: inSeconds(600) })] })).body;
    const skus = async (query) => (await qiang.anonymous.list(`/v1/sales?${query}`)).map(({ sku }) => sku);
    expect(await skus(`promotionId=${id}`)).toEqual([later, now]);
    expect(await skus(`promotionId=${id}&status=open`)).toEqual([now]);
    expect(await skus(`sku=${later}`)).toEqual([later]);
  });
});

describe('operating it as one', () => {
  it('pauses, takes a sale that is paused too, resumes, and closes for good', async () => {
    const promotion = await qiang.createPromotion();
    const order = await placeOrder(promotion.sales[0]);
    expect((await operate(promotion, 'pause')).body.status).toBe('paused');
    const added = await operate(promotion, 'sales', lone('extra'), { key: 'extra' });
    expect(await operate(promotion, 'sales', lone('shoe-38'))).toMatchObject({
      body: { errors: [{ field: 'sku' }] },
    });
    const { sales } = added.body;
    const outcomes = () => rush(3, (index) => tries(qiang.user(), sales[index]));
    expect(await outcomes()).toEqual(Array(3).fill('paused'));

    await operate(promotion, 'resume');
    expect(await outcomes()).toEqual([201, 201, 201]);
    expect(await tries(qiang.user(order.userId), sales[2])).toBe('limit_reached');

    expect((await operate(promotion, 'close', { cancelUnpaid: true })).body).toMatchObject({
      status: 'ended',
      sales: Array(3).fill({ stock: { reserved: 0 } }),
    });
    expect(await outcomes()).toEqual(Array(3).fill('ended'));
    for (const [verb, body] of [['resume'], ['sales', lone('late')]])
      expect(outcomeOf(await operate(promotion, verb, body))).toBe('invalid_state');
  });

  it("keeps a sale's own pause and its promotion's apart, in every order", async () => {
    const promotion = await qiang.createPromotion({ quantity: 50 });
    const [sale, other] = promotion.sales;
    const paths = { sale: `sales/${sale.id}`, promotion: `promotions/${promotion.id}` };
    const isPaused = { sale: false, promotion: false };
    // Both ways round the four states of the two pauses, with each request repeated.
    const round = ['sale', 'promotion', 'sale', 'promotion'];
    for (const which of [...round, ...round.toReversed()]) {
      isPaused[which] = !isPaused[which];
      for (let time = 1; time <= 2; time++) {
        const answer = await qiang.admin.post(
          `/v1/admin/${paths[which]}/${isPaused[which] ? 'pause' : 'resume'}`,
        );
        expect([
          isPaused,
          answer.status,
          await tries(qiang.user(), sale),
          await tries(qiang.user(), other),
        ]).toEqual([
          isPaused,
          200,
          isPaused.sale || isPaused.promotion ? 'paused' : 201,
          isPaused.promotion ? 'paused' : 201,
        ]);
      }
    }
  });

  it('tells the two pauses apart in rows that were stored with only one', async () => {
    const [promotion, alone] = [await qiang.createPromotion({ sizes: 3 }), await qiang.createSale()];
    const [own, shared, running] = promotion.sales;
    const [earlier, later] = ['2020-01-01 10:00:00.001', '2020-01-01 10:00:00.002'];
    await qiang.sql('UPDATE promotions SET pausedAt = ? WHERE id = ?', [later, promotion.id]);
    await qiang.sql('UPDATE sales SET pausedAt = ? WHERE id IN (?)', [earlier, [own.id, alone.id]]);
    await qiang.sql('UPDATE sales SET pausedAt = ? WHERE id = ?', [later, shared.id]);
    await rerun(qiang, new PromotionTerms1799400000200());

    expect(await read(`sales/${alone.id}`)).toMatchObject({ ownPausedAt: '2020-01-01T10:00:00.001Z' });
    expect(await read(`sales/${running.id}`)).toMatchObject({ status: 'open', promotionPausedAt: null });
    expect((await qiang.admin.post(`/v1/admin/sales/${shared.id}/resume`)).body.status).toBe('paused');
    const { sales } = (await operate(promotion, 'resume')).body;
    expect(sales.map(({ status }) => status)).toEqual(['paused', 'open', 'open']);
  });

  it('adds a sale once, to each slot that has not ended', async () => {
    const day = (days) => inSeconds(days * 86_400).slice(0, 10);
    const slots = { timeZone: 'UTC', from: day(-2), until: day(2), times: ['00:00'], minutes: 1 };
    const promotion = await qiang.createPromotion({ slots, sizes: 1, limitPer: 'slot' });
    const add = () => operate(promotion, 'sales', offer('extra'), { key: 'slotted' });
    const [first, repeat] = [await add(), await add()];
    expect([first.status, repeat.status]).toEqual([201, 200]);
    expect(repeat.body.slots.map(({ saleIds }) => saleIds.length)).toEqual([1, 1, expect.any(Number), 2, 2]);
  });
});

describe('a sale that names no limit', () => {
  const setLimit = ({ id }, perUserLimit) =>
    qiang.admin.patch(`/v1/admin/promotions/${id}`, { perUserLimit });
  const limitsIn = ({ body }) => body.sales.map(({ perUserLimit }) => perUserLimit);

  it.each(['redis', 'database'])("follows its promotion's, with the %s strategy", async (strategy) => {
    const sales = [lone('a', { strategy }), lone('b', { strategy, perUserLimit: 1 })];
    const created = await create({ perUserLimit: 2, sales });
    const promotion = created.body;
    const [follower, named] = promotion.sales;
    const buysThree = (sale) => tries(qiang.user(), sale, { quantity: 3 });
    expect([limitsIn(created), await buysThree(follower)]).toEqual([[2, 1], 'limit_reached']);
    expect(limitsIn(await operate(promotion, 'sales', lone('c')))).toEqual([2, 1, 2]);

    expect(limitsIn(await setLimit(promotion, 3))).toEqual([3, 1, 3]);
    expect([await buysThree(follower), await buysThree(named)]).toEqual([201, 'limit_reached']);

    expect(limitsIn(await setLimit(promotion, null))).toEqual([1, 1, 1]);
    expect(await tries(qiang.user(), follower, { quantity: 2 })).toBe('limit_reached');
    await qiang.expectCleanAudit();
  });

  it('allows 1 if it is free', async () => {
    const created = await create({ perUserLimit: 5, sales: [lone('gift', { price: 0 }), lone('shoe')] });
    expect(limitsIn(created)).toEqual([1, 5]);
  });

  it('stops following when it is given a limit, and follows again when told to', async () => {
    const promotion = await qiang.createPromotion({ sizes: 3, perUserLimit: 2 });
    const [named, pinned, retitled] = promotion.sales;
    await editSale(named, { perUserLimit: 2 });
    await editSale(pinned, { followsPromotionLimit: false });
    await editSale(retitled, { title: 'Boot' });
    expect(limitsIn(await setLimit(promotion, 4))).toEqual([2, 2, 4]);
    expect((await editSale(named, { followsPromotionLimit: true })).body).toMatchObject({
      perUserLimit: 4,
      followsPromotionLimit: true,
    });
    expect(limitsIn(await setLimit(promotion, 3))).toEqual([3, 2, 3]);

    const both = await editSale(pinned, { followsPromotionLimit: true, perUserLimit: 2 });
    expect(both.body.errors).toMatchObject([{ field: 'perUserLimit', code: 'set_by_promotion' }]);
    const alone = await editSale(await qiang.createSale(), { followsPromotionLimit: true });
    expect(outcomeOf(alone)).toBe('invalid_state');
  });

  it('refuses a limit that would take the total of an order too high, and changes nothing', async () => {
    const sales = [lone('cheap'), lone('dear', { price: 1e12 })];
    expect((await create({ perUserLimit: 2, sales })).body.errors).toMatchObject([
      { field: 'sales.1.perUserLimit', code: 'total_too_high' },
    ]);
    const promotion = (await create({ perUserLimit: 1, sales })).body;
    expect((await setLimit(promotion, 2)).body.errors).toMatchObject([
      { field: 'perUserLimit', code: 'total_too_high' },
    ]);
    expect(await read(`promotions/${promotion.id}`)).toMatchObject({
      perUserLimit: 1,
      sales: [{ perUserLimit: 1 }, { perUserLimit: 1 }],
    });
  });
});

describe('a sheet', () => {
  const sheetOf = (...rows) =>
    [
      'SKU,Title,Price,Quantity,Starts at,Ends at',
      ...rows.map(([sku, price = '5.00']) => `${sku},Shoe,${price},3,2020-01-01 10:00,2099-01-01 10:00`),
    ].join('\n');
  const load = (sheet, query) => qiang.admin.post(`/v1/admin/sales/imports?timeZone=UTC&${query}`, sheet);

  it('creates a promotion once', async () => {
    const [sheet, query] = [sheetOf([unique('a')], [unique('b')]), 'promotion=Sheet&perUserLimit=1'];
    expect((await load(sheet, `${query}&dryRun=true`)).body).toMatchObject({ promotionId: null, created: 2 });
    const { promotionId, sales } = (await load(sheet, query)).body;
    expect(await load(sheet, query)).toMatchObject({ status: 200, body: { promotionId, created: 0 } });
    expect((await load(sheet, 'promotion=Sheet&perUserLimit=2')).body.errors).toMatchObject([
      { field: 'perUserLimit' },
    ]);

    expect(await read(`promotions/${promotionId}`)).toMatchObject({
      title: 'Sheet',
      sales: sales.map(({ id }) => ({ id })),
    });
    const user = qiang.user();
    expect([await tries(user, sales[0]), await tries(user, sales[1])]).toEqual([201, 'limit_reached']);
  });

  it("gives the promotion's limit to the rows that name none, and knows them again", async () => {
    const [header, a, b] = sheetOf([unique('a')], [unique('b')]).split('\n');
    const withLimits = (first, second) => `${header},Limit\n${a},${first}\n${b},${second}`;
    const query = 'promotion=Sheet&perUserLimit=3';
    const sales = [{ perUserLimit: 3 }, { perUserLimit: 1 }];
    const first = await load(withLimits('', 1), query);
    expect(first).toMatchObject({ status: 201, body: { sales } });
    expect(await tries(qiang.user(), first.body.sales[0], { quantity: 3 })).toBe(201);
    expect(await load(withLimits('', 1), query)).toMatchObject({ status: 200, body: { created: 0, sales } });

    const changesIn = async (sheet) => (await load(sheet, query)).body.errors;
    expect(await changesIn(withLimits(1, 1))).toMatchObject([{ row: 2, field: 'perUserLimit' }]);
    expect(await changesIn(withLimits('', 1).replace('Shoe', 'Boot'))).toMatchObject([
      { row: 2, field: 'title' },
    ]);
  });

  it('makes no promotion of sales that were imported apart, and takes no limit without one', async () => {
    const sheet = sheetOf([unique('a')]);
    expect((await load(sheet, 'perUserLimit=1')).body.errors).toMatchObject([{ field: 'promotion' }]);
    await load(sheet, '');
    expect((await load(sheet, 'promotion=Late')).body.errors).toMatchObject([
      { row: 2, code: 'imported_apart' },
    ]);
  });

  it('takes a price of 0 only when that is allowed', async () => {
    const sheet = sheetOf([unique('sample'), '¥0.00']);
    expect((await load(sheet, '')).body.errors).toMatchObject([
      { row: 2, field: 'price', code: 'free_price' },
    ]);
    expect(await load(sheet, 'allowFree=true')).toMatchObject({
      status: 201,
      body: { sales: [{ price: 0 }] },
    });
  });
});
