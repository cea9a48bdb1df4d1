import { setTimeout as sleep } from 'node:timers/promises';
import { join, placeOf } from '../rooms/places';
import { beforeMoment, eventually, inSeconds, outcomeOf, rush, unique, useQiang } from '../support';
import { buy, stepsOf } from '../support/steps';

const qiang = useQiang({ audited: true, env: { DRAND_URL: 'off' } });
const { cancel, placeOrder, read, stockOf } = stepsOf(qiang);

const onSale = ({ id }, verb, body?, options?) =>
  qiang.admin.post(`/v1/admin/sales/${id}/${verb}`, body, options);
const onPromotion = ({ id }, verb, body?, options?) =>
  qiang.admin.post(`/v1/admin/promotions/${id}/${verb}`, body, options);
const edit = ({ id }, body) => qiang.admin.patch(`/v1/admin/sales/${id}`, body);
const tries = async (sale, user = qiang.user()) => outcomeOf(await buy(user, sale));
const mistakeOf = ({ body }) => ({ refusal: body.code, ...body.errors?.[0] });
const hoursOf = ({ slots }) => slots.map(({ startsAt, endsAt }) => [startsAt, endsAt]);

/** In November 2099, in UTC. */
const on = (day, time = '10:00') => `2099-11-${day}T${time}:00.000Z`;
const DAILY = { timeZone: 'UTC', from: '2099-11-10', until: '2099-11-12', times: ['10:00'], minutes: 60 };
const createDaily = (fields = {}) => qiang.createPromotion({ slots: DAILY, ...fields });

describe('a lone sale', () => {
  it('is postponed with its releases, early access, room and places, once however often it is asked', async () => {
    const sale = await qiang.createSale({
      ...{ startsAt: on(10), endsAt: on(10, '12:00'), earlyAccess: { group: 'vip', seconds: 600 } },
      releases: [{ quantity: 2 }, { quantity: 3, at: on(10, '11:00') }],
      waitingRoom: { rate: 5, opensAt: '2020-01-01T00:00:00.000Z' },
    });
    const user = qiang.user();
    await join(user, sale);
    for (let time = 0; time < 2; time++)
      expect((await onSale(sale, 'postpone', { startsAt: on(17) })).body).toMatchObject({ startsAt: on(17) });

    expect(await read(`sales/${sale.id}`)).toMatchObject({
      ...{ endsAt: on(17, '12:00'), earlyAccess: sale.earlyAccess, waitingRoom: sale.waitingRoom },
      releases: [{ at: on(17), followsStart: true }, { at: on(17, '11:00') }],
    });
    expect(await placeOf(user, sale)).toMatchObject({ status: 'entered' });
  });

  it('is not postponed while it has orders, and keeps what was removed once they are gone', async () => {
    const sale = await qiang.createSale({ quantity: 5 });
    const order = await placeOrder(sale);
    await onSale(sale, 'removals', { quantity: 3 });
    const mistake = { field: 'startsAt', code: 'has_orders', values: { name: sale.sku } };
    const later = { startsAt: inSeconds(1800) };
    expect(mistakeOf(await onSale(sale, 'postpone', later))).toMatchObject({
      refusal: 'invalid_state',
      ...mistake,
    });
    expect(mistakeOf(await edit(sale, later))).toMatchObject({ refusal: 'insufficient_stock', ...mistake });

    await cancel(order);
    expect(mistakeOf(await onSale(sale, 'postpone', { startsAt: inSeconds(-5) })).code).toBe('has_passed');
    expect((await onSale(sale, 'postpone', later)).body.stock).toMatchObject({
      loaded: 2,
      removed: 0,
      available: 0,
    });
    expect(await tries(sale)).toBe('not_started');
    await edit(sale, { startsAt: inSeconds(-5) });
    expect([await tries(sale), await tries(sale), await tries(sale)]).toEqual([201, 201, 'sold_out']);
  });

  it('gives up stock before it opens, and from a release that is to come', async () => {
    const releases = [{ quantity: 1 }, { quantity: 3 }, { quantity: 5, at: inSeconds(3000) }];
    const sale = await qiang.createSale({ startsAt: inSeconds(1800), releases });
    const remove = (body, options?) => onSale(sale, 'removals', body, options);
    const [releaseId, key] = [sale.releases[2].id, unique('key')];

    expect((await remove({ quantity: 5 })).body).toMatchObject({
      code: 'insufficient_stock',
      detail: 'At most 4 can be removed.',
    });
    const [first, repeat] = [await remove({ quantity: 2 }, { key }), await remove({ quantity: 2 }, { key })];
    expect([first.status, repeat.status, repeat.body]).toEqual([201, 200, first.body]);
    expect(outcomeOf(await remove({ quantity: 6, releaseId }))).toBe('insufficient_stock');
    expect(outcomeOf(await remove({ quantity: 4, releaseId }))).toBe(201);
    expect(await stockOf(sale)).toMatchObject({ loaded: 3, removed: 0, available: 0 });

    const { body: opened } = await edit(sale, { startsAt: inSeconds(-5) });
    expect([await tries(sale), await tries(sale), await tries(sale)]).toEqual([201, 201, 'sold_out']);
    expect(outcomeOf(await remove({ quantity: 1 }))).toBe('insufficient_stock');
    expect(outcomeOf(await remove({ quantity: 1, releaseId: opened.releases[0].id }))).toBe('invalid_state');
  });
});

describe('postponing a promotion', () => {
  it('keeps whole days whole across a change of the clock, with the stock as it was edited', async () => {
    const slots = {
      timeZone: 'Europe/Paris',
      from: '2099-03-28',
      until: '2099-03-29',
      times: ['00:00'],
      minutes: 1_440,
    };
    const waitingRoom = { rate: 5, opensAt: '2099-03-27T22:00:00.000Z' };
    const promotion = await qiang.createPromotion({ slots, waitingRoom });
    await onSale(promotion.sales[0], 'removals', { quantity: 4 });
    await onSale(promotion.sales[0], 'releases', { quantity: 7, at: '2099-03-28T11:00:00Z' });

    const postpone = () =>
      onPromotion(promotion, 'postpone', { startsAt: '2099-10-24T00:00:00+02:00' }, { key: promotion.id });
    const [{ status, body }, repeat] = [await postpone(), await postpone()];
    expect([status, repeat.status]).toEqual([201, 200]);
    expect(hoursOf(repeat.body)).toEqual([
      ['2099-10-23T22:00:00.000Z', '2099-10-24T22:00:00.000Z'],
      ['2099-10-24T22:00:00.000Z', '2099-10-25T23:00:00.000Z'],
    ]);
    expect(body.sales[0].releases).toMatchObject([
      { quantity: 6 },
      { quantity: 7, at: '2099-10-24T10:00:00.000Z' },
    ]);
    expect(body.sales[3].endsAt).toBe('2099-10-25T23:00:00.000Z');
    for (const each of [body, ...body.sales])
      expect(each.waitingRoom.opensAt).toBe('2099-10-23T21:00:00.000Z');
    expect(body.slots.map(({ roomId }) => roomId)).toEqual(promotion.slots.map(({ roomId }) => roomId));
  });

  it("moves a raffle's close and the time at which a sale shows, without slots", async () => {
    const sale = { startsAt: on(10), endsAt: on(12), visibleAt: on('09'), raffle: { closesAt: on(11) } };
    const { body } = await onPromotion(await qiang.createPromotion({ sale }), 'postpone', {
      startsAt: on(20),
    });
    const moved = { startsAt: on(20), endsAt: on(22), visibleAt: on(19), raffle: { closesAt: on(21) } };
    expect(body.sales).toMatchObject([moved, moved]);
  });

  it('leaves alone a sale that ran and was closed, and names one that runs', async () => {
    const promotion = await qiang.createPromotion();
    const [ran, other] = promotion.sales;
    await placeOrder(ran);
    await onSale(ran, 'close');
    const postpone = () => onPromotion(promotion, 'postpone', { startsAt: on(20) });
    expect(mistakeOf(await postpone())).toMatchObject({ code: 'has_begun', values: { name: other.sku } });
    await onSale(other, 'postpone', { startsAt: on(10) });
    expect((await postpone()).body.sales).toMatchObject([{ startsAt: ran.startsAt }, { startsAt: on(20) }]);
  });

  it('names the slot that has begun or has orders, and moves those after it if asked', async () => {
    const promotion = await createDaily();
    const [, , second] = promotion.sales;
    await edit(second, { startsAt: inSeconds(-5) });
    const refusal = { refusal: 'invalid_state', values: { name: '2099-11-11 10:00' } };
    const postpone = (body = {}) => onPromotion(promotion, 'postpone', { startsAt: on(20), ...body });
    expect(mistakeOf(await postpone())).toMatchObject({ ...refusal, code: 'has_begun' });
    await placeOrder(second);
    expect(mistakeOf(await postpone())).toMatchObject({ ...refusal, code: 'has_orders' });
    expect(mistakeOf(await onPromotion(promotion, 'slots', { remove: [on(11)] }))).toMatchObject({
      ...refusal,
      field: 'remove.0',
    });
    expect(await read(`sales/${promotion.sales[0].id}`)).toMatchObject({ startsAt: on(10) });
    expect(mistakeOf(await onSale(promotion.sales[0], 'postpone', { startsAt: on(20) })).code).toBe(
      'set_by_promotion',
    );

    const { body } = await postpone({ from: on(12) });
    expect(body.slots.map(({ startsAt }) => startsAt)).toEqual([on(10), on(11), on(20)]);
  });

  it.each([
    ['redis', -30],
    ['redis', 0],
    ['database', -10],
  ])(
    'either moves all of it or leaves it to a crowd, with %s, %i ms from the opening',
    async (strategy, ms) => {
      const { promotion, at } = await beforeMoment(async (startsAt) => {
        const promotion = await createDaily({ quantity: 5, sale: { strategy } });
        expect(await onPromotion(promotion, 'postpone', { startsAt })).toMatchObject({ status: 201 });
        return { promotion };
      });
      const until = (offsetMs) => sleep(Math.max(Date.parse(at) + offsetMs - Date.now(), 0));
      let isAnswered = false;
      const postponing = until(ms)
        .then(() => onPromotion(promotion, 'postpone', { startsAt: on(20) }))
        .finally(() => (isAnswered = true));
      const outcomes = await rush(12, async (index) => {
        await until(-50);
        for (;;) {
          const isLast = isAnswered && Date.now() > Date.parse(at) + 50;
          const outcome = await tries(promotion.sales[index % 2]);
          if (isLast || outcome !== 'not_started') return outcome;
        }
      });

      const answer = await postponing;
      const { sales, startsAt } = await read(`promotions/${promotion.id}`);
      const reserved = sales[0].stock.reserved + sales[1].stock.reserved;
      expect(outcomes.filter((outcome) => outcome === 201)).toHaveLength(reserved);
      expect([startsAt, reserved, mistakeOf(answer).code]).toEqual(
        answer.status === 201
          ? [on(20), 0, undefined]
          : [at, 10, expect.stringMatching(/^has_(begun|orders)$/)],
      );
      await qiang.expectCleanAudit();
    },
  );
});

describe('editing slots', () => {
  it('moves, lengthens, adds and removes in one step, and a new slot has a limit and a line of its own', async () => {
    const promotion = await createDaily({ limitPer: 'slot', waitingRoom: { rate: 50 }, group: 'members' });
    const { sales } = promotion;
    await edit(sales[4], { price: 700 });
    await onSale(sales[4], 'removals', { quantity: 3 });
    const member = qiang.user(undefined, { groups: ['members'] });
    for (const sale of [sales[0], sales[2]]) await join(member, sale);
    await onPromotion(promotion, 'pause');

    const { body } = await onPromotion(promotion, 'slots', {
      move: [
        { slot: on(10), startsAt: on(13) },
        { slot: on(12), endsAt: on(12, '15:00') },
      ],
      add: [{ startsAt: on(11), endsAt: on(11, '10:30') }],
      remove: [on(11)],
    });
    const hours = [
      [on(11), on(11, '10:30')],
      [on(12), on(12, '15:00')],
      [on(13), on(13, '11:00')],
    ];
    expect(hoursOf(body)).toEqual(hours);
    const salesOf = ({ saleIds }) => body.sales.filter(({ id }) => saleIds.includes(id));
    expect(body.slots.map((slot) => hoursOf({ slots: salesOf(slot) }))).toEqual(
      hours.map((each) => [each, each]),
    );
    const copy = {
      group: 'members',
      followsPromotionLimit: true,
      sharesRoom: true,
      roomId: body.slots[0].saleIds[0],
      promotionPausedAt: expect.any(String),
    };
    expect(salesOf(body.slots[0])).toMatchObject([
      { ...copy, price: 700, stock: { loaded: 7 } },
      { ...copy, price: 500, stock: { loaded: 10 } },
    ]);
    const [{ quotas }] = await qiang.sql(
      'SELECT COUNT(DISTINCT quotaId) AS quotas FROM sales WHERE promotionId = ?',
      [promotion.id],
    );
    expect(quotas).toBe(4);

    const span = { id: promotion.id, saleCount: 6, startsAt: on(11), endsAt: on(13, '11:00') };
    expect(await qiang.admin.list('/v1/admin/promotions')).toContainEqual(expect.objectContaining(span));
    expect((await qiang.anonymous.get(`/v1/promotions/${promotion.id}`)).body).toMatchObject({
      ...span,
      slots: body.slots,
    });
    expect((await placeOf(member, sales[0])).status).toBe('entered');
    await eventually(async () => (await placeOf(member, sales[2])).status === 'over');
    const more = { sku: 'laces', title: 'Laces', price: 1, releases: [{ quantity: 1 }] };
    const { body: extended } = await onPromotion(promotion, 'sales', more);
    expect(extended.slots.map(({ saleIds }) => saleIds.length)).toEqual([3, 3, 3]);
  });

  it("opens a slot that is brought forward at its new time, under the promotion's limit, and then moves only its end", async () => {
    const { promotion, at } = await beforeMoment(async (startsAt) => {
      const { body } = await onPromotion(await createDaily(), 'slots', {
        add: [{ startsAt, endsAt: inSeconds(600) }],
      });
      expect(body.slots).toHaveLength(4);
      return { promotion: body };
    });
    const [first, second] = promotion.slots[0].saleIds.map((id) => ({ id }));
    const user = qiang.user();
    await eventually(async () => (await tries(first, user)) === 201);
    expect(await tries(second, user)).toBe('limit_reached');

    const move = (hours) => onPromotion(promotion, 'slots', { move: [{ slot: at, ...hours }] });
    expect(mistakeOf(await move({ startsAt: on(20) })).code).toBe('has_orders');
    await edit(second, { endsAt: new Date(Date.parse(at) + 1) });
    const endsAt = inSeconds(7200);
    expect((await move({ endsAt })).body.sales.slice(-2)).toMatchObject([{ endsAt }, { status: 'ended' }]);
  });

  it('changes nothing if any part is wrong, and says which', async () => {
    const promotion = await createDaily();
    await onSale(promotion.sales[2], 'releases', { quantity: 1, at: on(11, '10:45') });
    await edit(promotion.sales[4], { visibleAt: on(12, '09:00'), endsAt: on(12, '13:00') });
    const before = await read(`promotions/${promotion.id}`);
    const fine = { slot: on(10), startsAt: on('09') };
    const adding = (startsAt, endsAt) => ({ move: [fine], add: [{ startsAt, endsAt }] });
    const cases = [
      [{ move: [fine, { slot: on(11), endsAt: on(12, '10:01') }] }, 'move', 'overlapping_slots'],
      [{ move: [fine, { slot: on(11), endsAt: on(11, '10:30') }] }, 'move.1.endsAt', 'does_not_fit'],
      [{ move: [fine, { slot: on(12), startsAt: on(12, '08:30') }] }, 'move.1.startsAt', 'does_not_fit'],
      [{ move: [fine, { slot: on(11), endsAt: on(11) }] }, 'move.1.endsAt', 'not_after_start'],
      [{ move: [fine, { slot: on(11), startsAt: inSeconds(-5) }] }, 'move.1.startsAt', 'has_passed'],
      [{ move: [fine, { slot: on(15) }] }, 'move.1.slot', 'not_a_slot'],
      [{ move: [fine], remove: [on(10)] }, 'remove.0', 'not_a_slot'],
      [{ remove: [on(10), on(11), on(12)] }, 'remove', 'last_slot'],
      [adding(on(12, '12:00'), on(12, '14:00')), 'move', 'repeated_sku'],
      [adding(on('05'), on('06')), 'add.0.startsAt', 'does_not_fit'],
    ];
    for (const [body, field, code] of cases)
      expect(mistakeOf(await onPromotion(promotion, 'slots', body))).toMatchObject({ field, code });
    const after = await read(`promotions/${promotion.id}`);
    expect([after.slots, hoursOf({ slots: after.sales })]).toEqual([
      before.slots,
      hoursOf({ slots: before.sales }),
    ]);
  });
});
