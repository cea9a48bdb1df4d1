import { createClient } from '../../dist/src/client';
import { StripeStandIn } from '../servers';
import { countBy, eventually, inSeconds, rush, sum } from '../support';
import { useTill } from './till';

const BUYERS = Number(process.env.CHECKOUT_BUYERS ?? 180);
/** A long line outlasts this, and its later buyers would lose their units if waiting counted against them. */
const WINDOW_SECONDS = 30;
const TIMEOUT_MS = 60_000 + 150 * BUYERS;

const stripe = new StripeStandIn();
const till = useTill([stripe], {
  roles: ['api', 'api', 'worker', 'worker'],
  env: { CHECKOUT_HOLD_SECONDS: '2', PROVIDER_TIMEOUT_SECONDS: '5' },
});
const { qiang } = till;

it(
  `gives ${BUYERS} buyers a link at 25 calls a second, and resells only what can no longer be paid`,
  async () => {
    const sale = await qiang.createSale({ quantity: BUYERS, price: 1990, paymentWindowSeconds: 3_600 });
    const orders = await rush(BUYERS, () => till.placeOrder(sale));
    const payBy = new Date(inSeconds(WINDOW_SECONDS));
    await qiang.sql('UPDATE orders SET payBy = ?', [payBy]);
    const pays = (index) => index % 3 > 0;
    const problems = [];
    const startMs = Date.now();
    let lastLinkMs;

    const payable = new Set();
    const findPayable = async () => {
      const expired = await qiang.sql(
        "SELECT c.id FROM orders o JOIN checkouts c ON c.orderId = o.id WHERE o.status = 'expired'",
      );
      for (const { id } of expired) if (stripe.trades.get(id)?.state === 'open') payable.add(id);
    };
    const watch = setInterval(findPayable, 200);
    try {
      await rush(
        BUYERS,
        async (index) => {
          const { id, userId } = orders[index];
          const own = [];
          const client = createClient({
            baseUrl: qiang.url,
            token: qiang.user(userId).token,
            onProblem: (each) => own.push(each),
          });
          const checkout = await client.checkOut(id, { provider: 'stripe' });
          lastLinkMs = Date.now() - startMs;
          problems.push(...own);
          // Retry-After is rounded up.
          const waitSeconds = Math.max(0, ...own.map(({ retryAfterSeconds = 0 }) => retryAfterSeconds - 1));
          expect(Date.parse(checkout.expiresAt) - payBy).toBeGreaterThanOrEqual(1_000 * waitSeconds);

          if (pays(index)) {
            expect(stripe.pay(checkout)).not.toBeNull();
            // One notification in ten is lost.
            const notification = stripe.outbox.pop();
            if (index % 10 > 0) await till.deliver(notification);
          }
          await till.fallDue(orders[index]);
        },
        { concurrency: BUYERS },
      );
      await eventually(async () => (await till.stockOf(sale)).reserved === 0, {
        timeoutMs: TIMEOUT_MS,
        intervalMs: 500,
      });
    } finally {
      clearInterval(watch);
    }
    await findPayable();

    const rows = await qiang.sql('SELECT id, status, retakenAt FROM orders');
    const outcomes = new Map(
      rows.map(({ id, status, retakenAt }) => [id, retakenAt ? 'expired before it was paid' : status]),
    );
    const calls = sum(Object.values(stripe.calls));
    if (process.env.CHECKOUT_BUYERS)
      console.log({
        lastLinkMs,
        allEndedMs: Date.now() - startMs,
        orders: countBy([...outcomes.values()], String),
        refusals: countBy(
          problems,
          ({ status, retryAfterSeconds }) => `${status}${retryAfterSeconds ? ' with a turn' : ''}`,
        ),
        calls: stripe.calls,
        limited: stripe.limited,
        payable: payable.size,
      });
    expect(orders.map(({ id }) => outcomes.get(id))).toEqual(
      orders.map((_, index) => (pays(index) ? 'paid' : 'expired')),
    );
    expect([...payable]).toEqual([]);
    // Unpaced, most buyers would get a 429. After a stall, the calls of a second or two arrive together.
    expect(stripe.limited).toBeLessThan(Math.max(0.05 * calls, 2 * stripe.callsPerSecond));
    // Retry-After was true, since few had to wait twice.
    expect(problems.length).toBeGreaterThan(BUYERS / 2);
    expect(problems.length).toBeLessThan(BUYERS * 1.5);
  },
  2 * TIMEOUT_MS,
);
