import fc from 'fast-check';
import { Model } from './model';
import { operation, OPERATION_NAMES, perform, USERS } from './operations';
import { inSeconds, useQiang } from '../support';

const qiang = useQiang({ hurried: true });

// A failure prints its seed and its shortest sequence. MODEL_SEED and MODEL_RUNS explore further.
const SEED = Number(process.env.MODEL_SEED ?? 888);
const RUNS = Number(process.env.MODEL_RUNS ?? 20);
const TIME_LIMIT_MS = 10_000 * RUNS;

const beginning = fc.record({
  quantity: fc.integer({ min: 1, max: 6 }),
  price: fc.constant(10),
  perUserLimit: fc.integer({ min: 2, max: 4 }),
  promotionLimit: fc.constantFrom(undefined, 2, 3),
  balances: fc.array(fc.integer({ min: 1, max: 80 }), { minLength: USERS, maxLength: USERS }),
});
const sequence = fc.array(operation, { maxLength: 80, size: 'max' });

async function newSales(promotionLimit, { quantity, ...terms }) {
  if (!promotionLimit) return [await qiang.createSale({ quantity, ...terms })];
  const shared = { title: 'Teapot', endsAt: inSeconds(3600), ...terms };
  const sales = [
    { ...shared, sku: 'teapot', releases: [{ quantity }] },
    { ...shared, sku: 'sample', price: 0, perUserLimit: 1_000, releases: [{ quantity: 1_000 }] },
  ];
  return (await qiang.createPromotion({ perUserLimit: promotionLimit, sales })).sales;
}

async function newWorld(strategy, { balances, promotionLimit, ...terms }) {
  const users = balances.map(() => qiang.user());
  await Promise.all(users.map(({ id }, user) => qiang.deposit(id, balances[user])));
  const [sale, sample] = await newSales(promotionLimit, { strategy, ...terms });
  const model = new Model({ balances, promotionLimit, ...terms });
  return { qiang, admin: qiang.admin, users, sale, sample, path: `/v1/admin/sales/${sale.id}`, model };
}

async function expectSameState({ admin, model, path, users }) {
  expect((await admin.get(path)).body.stock).toEqual(model.stock);
  for (const [index, user] of users.entries()) {
    const own = (list) => list.filter((each) => each.user === index).toReversed();
    expect(await qiang.balance(user.id)).toBe(model.balances[index]);
    expect((await user.list('/v1/orders')).filter(({ sku }) => sku !== 'sample')).toMatchObject(
      own(model.orders).map((order) => {
        const { id, status, total, refundedAmount } = order;
        return { id, status, total, refundedAmount, owedAmount: model.owedFor(order) };
      }),
    );
    expect(await user.list('/v1/refunds')).toMatchObject(
      own(model.refunds).map(({ amount, cause, status, steps }) => ({ amount, cause, status, steps })),
    );
    expect(await user.list('/v1/packets')).toMatchObject(
      own(model.packets).map(({ id, status, shares }) => ({ id, status, claimedCount: shares.size })),
    );
  }
}

it.concurrent.each([
  ['redis', SEED],
  ['database', SEED + 1],
])(
  'random operations around a %s sale agree with the model (seed %d)',
  async (strategy, seed) => {
    const succeeded = new Set();
    const agrees = fc.asyncProperty(beginning, sequence, async (terms, operations) => {
      const world = await newWorld(strategy, terms);
      for (const each of operations)
        if (typeof (await perform(world, each)) === 'number') succeeded.add(each.name);
      await expectSameState(world);
    });

    // The limit is there to end the shrinking of a failure. A run that it cuts short has not passed.
    await fc.assert(agrees, {
      seed,
      numRuns: RUNS,
      interruptAfterTimeLimit: TIME_LIMIT_MS,
      markInterruptAsFailure: true,
    });

    await qiang.expectCleanAudit();
    // Sequences that were all refused would agree without showing anything.
    expect(succeeded.size).toBeGreaterThan(OPERATION_NAMES.length - 3);
  },
  2 * TIME_LIMIT_MS,
);
