import fc from 'fast-check';
import { eventually, inSeconds, outcomeOf } from '../support';
import { Gate } from '../support/gates';
import { buy, claim, tap } from '../support/steps';

export const USERS = 3;
const LONG_AGO = '2020-01-01T00:00:00Z';

// Small ranges make operations collide: the same user, the same reference, the last unit.
const user = fc.nat(USERS - 1);
const quantity = fc.integer({ min: 1, max: 2 });
const price = fc.constantFrom(10, 15);
const expectedPrice = fc.constantFrom(undefined, undefined, 10);
const cents = fc.integer({ min: 1, max: 30 });
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

/**
 * Each operation has a `weight`, the arbitraries of its `args`, and `run`, which returns Qiang's response and
 * the model's outcome. With `on`, it works on one of that list of the model's, and is left out if there is
 * none. With `makes`, what the model added to that list takes its id from the response. One that `needsPromotion` is
 * left out for a lone sale.
 */
const OPERATIONS = {
  transfer: {
    weight: 2,
    args: { user, amount: cents, kind: fc.constantFrom('deposits', 'withdrawals') },
    run: async ({ admin, model, users }, { user, amount, kind }) => [
      await admin.post(`/v1/admin/wallets/${users[user].id}/${kind}`, { amount }),
      model.transfer(user, kind === 'deposits' ? amount : -amount),
    ],
  },
  buy: {
    weight: 5,
    makes: 'orders',
    args: { user, quantity, expectedPrice },
    run: async ({ model, sale, users }, { user, ...body }) => [
      await buy(users[user], sale, body, { key: null }),
      model.buy(user, body.quantity, body.expectedPrice),
    ],
  },
  buyWithKey: {
    weight: 9,
    makes: 'orders',
    args: { user, key: fc.constantFrom('a', 'A', 'b'), quantity, expectedPrice },
    async run({ model, sale, users }, { user, key, ...body }) {
      const response = await buy(users[user], sale, body, { key });
      const expected = model.buyWithKey(user, key, body.quantity, body.expectedPrice);
      const { id: orderId, status } = model.keys.get(`${user}:${key}`)?.order ?? {};
      if (expected === 200) expect(response.body).toMatchObject({ orderId, status });
      return [response, expected];
    },
  },
  takeSample: {
    weight: 3,
    needsPromotion: true,
    makes: 'samples',
    args: { user },
    run: async ({ model, sample, users }, { user }) => [
      await buy(users[user], sample),
      model.takeSample(user),
    ],
  },
  restockSample: {
    weight: 2,
    on: 'samples',
    run: async ({ admin, model }, _, order) => [
      await admin.post(`/v1/admin/orders/${order.id}/restocks`, { quantity: 1 }),
      model.restock(order, 1),
    ],
  },
  setPromotionLimit: {
    weight: 1,
    needsPromotion: true,
    args: { perUserLimit: fc.constantFrom(1, 2, 4, null) },
    run: async ({ admin, model, sale }, body) => [
      await admin.patch(`/v1/admin/promotions/${sale.promotionId}`, body),
      model.setPromotionLimit(body.perUserLimit),
    ],
  },
  pay: {
    weight: 4,
    on: 'orders',
    run: async ({ model, users }, _, order) => [
      await users[order.user].post(`/v1/orders/${order.id}/pay`),
      model.pay(order),
    ],
  },
  cancel: {
    weight: 3,
    on: 'orders',
    run: async ({ model, users }, _, order) => [
      await users[order.user].post(`/v1/orders/${order.id}/cancel`),
      model.abandon(order, 'cancelled'),
    ],
  },
  passPayBy: {
    weight: 3,
    on: 'orders',
    async run({ admin, model, qiang, sale }, _, order) {
      await qiang.sql('UPDATE orders SET payBy = createdAt WHERE id = ?', [order.id]);
      model.abandon(order, 'expired');
      const read = () => admin.get(`/v1/admin/orders/${order.id}`);
      await eventually(async () => (await read()).body.status !== 'awaiting_payment');
      if (sale.strategy === 'redis') await untilGateHasTheReturn(qiang, sale);
      return [await read(), 200];
    },
  },
  report: {
    weight: 4,
    on: 'orders',
    args: {
      reference: fc.constantFrom('a', 'A', 'b', 'c', 'd'),
      excess: fc.constantFrom(0, 0, 0, 1),
      paidAt: fc.constantFrom(undefined, LONG_AGO, LONG_AGO),
    },
    run: async ({ admin, model, sale }, { excess, ...body }, order) => [
      await admin.post(`/v1/admin/orders/${order.id}/payments`, {
        ...body,
        provider: sale.id,
        amount: order.total + excess,
      }),
      model.report(order, body.reference, order.total + excess, body.paidAt === LONG_AGO),
    ],
  },
  restock: {
    weight: 2,
    on: 'orders',
    args: { quantity },
    run: async ({ admin, model }, body, order) => [
      await admin.post(`/v1/admin/orders/${order.id}/restocks`, body),
      model.restock(order, body.quantity),
    ],
  },
  refund: {
    weight: 5,
    on: 'orders',
    args: { amount: optional(fc.integer({ min: 1, max: 15 })), restockQuantity: fc.nat(2) },
    run: async ({ admin, model }, body, order) => [
      await admin.post(`/v1/admin/orders/${order.id}/refunds`, body),
      model.refund(order, body.amount, body.restockQuantity),
    ],
  },
  settleRefund: {
    weight: 5,
    on: 'refunds',
    args: { works: fc.boolean(), reference: optional(fc.constantFrom('re', 'RE')) },
    async run({ admin, model, users }, { works, reference }, refund) {
      const own = model.refunds.filter(({ user }) => user === refund.user);
      const { id } = (await users[refund.user].list('/v1/refunds')).toReversed()[own.indexOf(refund)];
      const [verb, body] = works
        ? ['complete', { reference: reference ?? 're' }]
        : ['fail', { note: 'No', reference }];
      return [
        await admin.post(`/v1/admin/refunds/${id}/${verb}`, body),
        model.settleRefund(refund, works ? 'completed' : 'failed', body.reference),
      ];
    },
  },
  edit: {
    weight: 2,
    args: { price, perUserLimit: fc.integer({ min: 1, max: 4 }) },
    run: async ({ admin, model, path }, body) => [await admin.patch(path, body), model.edit(body)],
  },
  setPaused: {
    weight: 2,
    args: { paused: fc.constantFrom(false, false, true) },
    run: async ({ admin, model, path }, { paused }) => [
      await admin.post(`${path}/${paused ? 'pause' : 'resume'}`),
      model.edit({ paused }),
    ],
  },
  close: {
    weight: 0.5,
    args: { cancelUnpaid: fc.boolean() },
    run: async ({ admin, model, path }, body) => [
      await admin.post(`${path}/close`, body),
      model.close(body.cancelUnpaid),
    ],
  },
  addRelease: {
    weight: 2,
    makes: 'futureReleases',
    args: { quantity, isFuture: fc.boolean() },
    run: async ({ admin, model, path }, { quantity, isFuture }) => [
      await admin.post(`${path}/releases`, { quantity, at: isFuture ? inSeconds(1800) : undefined }),
      model.addRelease(quantity, isFuture),
    ],
  },
  deleteRelease: {
    weight: 1,
    on: 'futureReleases',
    run: async ({ admin, model, path }, _, release) => [
      await admin.delete(`${path}/releases/${release.id}`),
      model.deleteRelease(release),
    ],
  },
  remove: {
    weight: 1,
    args: { quantity },
    run: async ({ admin, model, path }, body) => [
      await admin.post(`${path}/removals`, body),
      model.remove(body.quantity),
    ],
  },
  send: {
    weight: 2,
    makes: 'packets',
    args: {
      user,
      amount: cents,
      count: fc.integer({ min: 1, max: USERS }),
      strategy: fc.constantFrom('realtime', 'presplit', 'database'),
      recipients: optional(fc.array(user, { minLength: 1, maxLength: USERS })),
    },
    run: async ({ admin, model, users }, { user, recipients, ...body }) => [
      await admin.post('/v1/admin/packets', {
        ...body,
        senderId: users[user].id,
        recipients: recipients?.map((each) => users[each].id),
      }),
      model.send(user, body.amount, body.count, recipients),
    ],
  },
  claim: {
    weight: 6,
    on: 'packets',
    args: { user },
    async run({ model, users }, { user }, packet) {
      const response = await claim(users[user], packet);
      return [response, model.claim(packet, user, response.body.amount)];
    },
  },
  makeRain: {
    weight: 2,
    makes: 'rains',
    args: {
      user,
      amount: cents,
      count: fc.integer({ min: 1, max: 3 }),
      prizes: quantity,
      winsPerUser: quantity,
    },
    async run({ admin, model, users }, { user, ...terms }) {
      const { amount, count, winsPerUser } = terms;
      const prizes = [{ code: 'tea', title: 'Tea', count: terms.prizes }];
      const rounds = [{ startsAt: LONG_AGO, endsAt: inSeconds(3600), amount, count, prizes }];
      const body = {
        senderId: users[user].id,
        title: 'Rain',
        rounds,
        tapsPerRound: 3,
        winsPerUser,
        odds: 1,
        pace: 'none',
      };
      return [await admin.post('/v1/admin/rains', body), model.makeRain(user, terms)];
    },
  },
  tap: {
    weight: 8,
    on: 'rains',
    args: { user, number: fc.integer({ min: 1, max: 3 }) },
    async run({ model, users }, { user, number }, rain) {
      const response = await tap(users[user], rain, number);
      return [response, model.tap(rain, user, number, response.body)];
    },
  },
  pauseRain: {
    weight: 1,
    on: 'rains',
    args: { isPaused: fc.boolean() },
    run: async ({ admin, model }, { isPaused }, rain) => [
      await admin.post(`/v1/admin/rains/${rain.id}/${isPaused ? 'pause' : 'resume'}`),
      model.pauseRain(rain, isPaused),
    ],
  },
  endRound: {
    weight: 1,
    on: 'rains',
    run: async ({ admin, model }, _, rain) => [
      await admin.post(`/v1/admin/rains/${rain.id}/rounds/1/end`),
      model.endRound(rain),
    ],
  },
  expirePacket: {
    weight: 1,
    on: 'packets',
    run: async ({ admin, model }, _, packet) => [
      await admin.post(`/v1/admin/packets/${packet.id}/expire`),
      model.expirePacket(packet),
    ],
  },
};

export const OPERATION_NAMES = Object.keys(OPERATIONS);

/** `age` counts back from the newest of the list that the operation works on. */
export const operation = fc.oneof(
  ...Object.entries(OPERATIONS).map(([name, { weight, args = {} }]) => ({
    weight: weight * 2,
    arbitrary: fc.record(
      { name: fc.constant(name), age: fc.nat(2), args: fc.record(args) },
      { noNullPrototype: true },
    ),
  })),
);

/** Runs one operation on both sides, and returns the outcome that they agree on. */
export async function perform(world, { name, age, args }) {
  const { on, makes, needsPromotion, run } = OPERATIONS[name];
  const candidates = world.model[on];
  if (candidates?.length === 0 || (needsPromotion && !world.sample)) return undefined;
  const [response, expected] = await run(world, args, candidates?.at(-1 - (age % candidates.length)));
  expect({ name, outcome: outcomeOf(response) }).toEqual({ name, outcome: expected });
  const made = world.model[makes]?.at(-1);
  if (made) made.id ??= response.body.orderId ?? response.body.id;
  return expected;
}

/** An expiry answers nobody, so nothing else tells when its return has reached the gate. */
async function untilGateHasTheReturn(qiang, { id }) {
  const gate = new Gate(qiang, 'sale', id);
  const { removed, taken, returned } = await gate.row();
  await eventually(async () => (await gate.terms()).gone === removed + taken - returned);
}
