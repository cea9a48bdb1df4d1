import { DateTime } from 'luxon';
import { eventually, useQiang } from '../support';
import { stepsOf } from '../support/steps';
import { decided } from '../support/tries';

export const SHOP = 'https://shop.example';

/** Qiang with stand-ins for these providers, and the steps of paying at the first. */
export function useTill(standIns, { roles = ['all'], env = {}, ownRedis } = {}) {
  const [standIn] = standIns;
  // Qiang may take 8 s to refuse a notification whose order is locked.
  for (const each of standIns) each.patienceMs = 60_000;
  beforeAll(() => Promise.all(standIns.map((each) => each.start())));
  const qiang = useQiang({
    roles,
    ownRedis,
    audited: true,
    hurried: true,
    env: () => ({
      ...Object.assign({}, ...standIns.map((each) => each.env)),
      PUBLIC_URL: 'https://qiang.example',
      RETURN_ORIGINS: SHOP,
      PROVIDER_TIMEOUT_SECONDS: '2',
      ...env,
    }),
  });
  afterEach(async () => {
    // What one test's 429s have taught must not slow the next.
    await qiang.sql('DELETE FROM provider_budgets');
    for (const each of standIns)
      Object.assign(each, { meddle: undefined, refundFate: 'succeed', payoutFate: 'succeed', outbox: [] });
  });
  afterAll(() => Promise.all(standIns.map((each) => each.stop())));
  const steps = stepsOf(qiang);

  const till = {
    ...steps,
    qiang,
    order: async (terms = {}) =>
      steps.placeOrder(await qiang.createSale({ price: 1990, title: '50% off 茶壶 & cups 🎉', ...terms })),
    ask: (order, body = {}) =>
      qiang.user(order.userId).post(`/v1/orders/${order.id}/checkouts`, { provider: standIn.name, ...body }),
    adjust: (order, body) => qiang.admin.patch(`/v1/admin/orders/${order.id}`, body),
    paymentsOf: (order) => qiang.admin.list(`/v1/admin/payments?orderId=${order.id}`),
    deliver: (notification, from = standIn) =>
      from.deliver(notification, `${qiang.url}/v1/providers/${from.name}/notifications`),
    /** The oldest that is unsent. The outbox may also have news of a refund that an earlier test left to the worker. */
    notificationOf: ({ id }, from = standIn) => from.outbox.find(({ number }) => number === id),
    deliverAll: () => Promise.all(standIn.outbox.splice(0).map((each) => till.deliver(each))),
    /** What has moved for a checkout, or may yet, by the provider's books. */
    refundsAt: ({ id }) => standIn.trades.get(id).refunds.filter(({ status }) => status !== 'failed'),

    /** An order with a checkout that the buyer has in front of them. */
    async checkOut(terms?) {
      const order = await till.order(terms);
      const { status, body: checkout } = await decided(() => till.ask(order));
      expect([200, 201]).toContain(status);
      standIn.open(checkout);
      return { order, checkout };
    },

    async paid(terms?) {
      const { order, checkout } = await till.checkOut(terms);
      const payment = standIn.pay(checkout);
      await till.deliverAll();
      return { order, checkout, payment, trade: standIn.trades.get(checkout.id) };
    },

    /** Someone refunded in the provider's dashboard, more than a minute ago. */
    refundByHand(trade, amount, status?) {
      const refund = standIn.refundByHand(trade, amount, status);
      refund.details.createdAt -= standIn.refundsApartMs ?? 0;
      return refund;
    },

    /** Has today's statement checked, and yesterday's in case midnight has come since a payment. Gives what differs. */
    async differences({ name } = standIn) {
      const path = `/v1/admin/providers/${name}/statements`;
      const zone = name === 'stripe' ? 'UTC' : 'UTC+8';
      const days = [0, 1].map((days) => DateTime.now().setZone(zone).minus({ days }).toISODate());
      await qiang.sql('DELETE FROM statements WHERE day IN (?)', [days]);
      for (const day of days) expect((await qiang.admin.post(path, { day })).status).toBe(204);
      const checked = await till.soon(async () => {
        const those = (await qiang.admin.list(path)).filter(({ day }) => days.includes(day));
        return those.length === 2 && those;
      });
      expect(checked.some(({ lineCount }) => lineCount > 0)).toBe(true);
      return checked.flatMap(({ differences }) => differences);
    },

    /** What `qiang doctor` says with these settings changed, and whether it is content. */
    async doctor(env = {}) {
      const { code, stdout, stderr } = await qiang.cli(['doctor'], { PUBLIC_URL: qiang.url, ...env });
      return { code, text: stdout + stderr };
    },

    /** Each of these faults happens to one call, in turn. */
    fail(operation, ...faults) {
      standIn.meddle = (each) => (each === operation ? faults.shift() : undefined);
      return faults;
    },

    /** Has a worker run a task now. With another stamp, a run that is under way cannot put it off again. */
    hasten: ({ id }) =>
      qiang.sql("UPDATE provider_tasks SET dueAt = UTC_TIMESTAMP(3), stamp = 'moved' WHERE id = ?", [id]),

    /** Like `eventually`, and meanwhile spares the test the growing pauses between a task's tries. */
    soon: (check) =>
      eventually(
        async () => {
          await qiang.sql(
            'UPDATE provider_tasks SET dueAt = UTC_TIMESTAMP(3), tries = 0 WHERE TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(3), dueAt) BETWEEN IF(tries > 0, 1, 30) AND 3600 AND kind NOT IN ("poll", "statement") AND (kind = "refund" OR tries > 0)',
          );
          return check();
        },
        { timeoutMs: 40_000, intervalMs: 200 },
      ),

    untilRefund: ({ id }, expected) =>
      till.soon(async () => expect(await steps.read(`refunds/${id}`)).toMatchObject(expected)),
  };
  return till;
}
