import { eventually } from './helpers';

/** For `toMatchObject`: a response with this error code. */
export const refused = (code) => ({ body: { code } });

/** A busy machine may answer 202. This polls such an answer into the one that it would have been. */
export async function polledToEnd(user, response, patience?) {
  if (response.status !== 202) return response;
  const { body } = await eventually(async () => {
    const polled = await user.get(response.headers.location);
    expect(polled).toMatchObject({ status: 200 });
    return polled.body.status !== 'pending' && polled;
  }, patience);
  return body.status === 'rejected' ? { status: 409, body: { code: body.reason } } : { status: 201, body };
}

/** Sends once and polls a 202 to its end, where the one in `tries.ts` sends again. */
export const buy = async (user, sale, body?, options?) =>
  polledToEnd(user, await user.post(`/v1/sales/${sale.id}/purchases`, body, options));

/** Sends once and polls a 202 to its end, where the one in `tries.ts` sends again. */
export const claim = async (user, packet, body?) =>
  polledToEnd(user, await user.post(`/v1/packets/${packet.id}/claims`, body));

/** A pending tap is sent again until it is decided. A win that comes of that is 201 too. */
export async function tap(user, rain, number = 1, round = 1) {
  const send = () => user.post(`/v1/rains/${rain.id}/taps`, { round, tap: number });
  const isOpen = ({ status }) => status === 202 || status === 503;
  const first = await send();
  if (!isOpen(first)) return first;
  const last = await eventually(() => send().then((answer) => !isOpen(answer) && answer));
  return last.body.won ? { ...last, status: 201 } : last;
}

/** The steps in the life of an order, for tests that are about a later one. */
export function stepsOf(qiang) {
  const read = async (path) => {
    const response = await qiang.admin.get(`/v1/admin/${path}`);
    expect(response).toMatchObject({ status: 200 });
    return response.body;
  };

  const steps = {
    read,
    stockOf: async (sale) => (await read(`sales/${sale.id}`)).stock,
    /** The gate does not hear of this pause. Without `ownPausedAt` it would be a hold's, which a process lifts as it starts. */
    pauseUnheard: ({ id }) =>
      qiang.sql('UPDATE sales SET pausedAt = createdAt, ownPausedAt = createdAt WHERE id = ?', [id]),
    refundsOf: (order) => qiang.admin.list(`/v1/admin/refunds?orderId=${order.id}`),
    pay: (order) => qiang.user(order.userId).post(`/v1/orders/${order.id}/pay`),
    cancel: (order) => qiang.user(order.userId).post(`/v1/orders/${order.id}/cancel`),
    refund: (order, body?, options?) =>
      qiang.admin.post(`/v1/admin/orders/${order.id}/refunds`, body, options),

    report: (order, fields = {}) =>
      qiang.admin.post(`/v1/admin/orders/${order.id}/payments`, {
        provider: 'stripe',
        reference: `ch_${order.id}`,
        amount: order.total,
        ...fields,
      }),

    async placeOrder(sale, user = qiang.user(), body?) {
      const purchase = await buy(user, sale, body);
      expect(purchase).toMatchObject({ status: 201 });
      return read(`orders/${purchase.body.orderId}`);
    },

    /** Brings `payBy` forward, which spares a test the wait and any race with a short payment window. */
    fallDue: (...orders) =>
      Promise.all(
        orders.map(({ id }) => qiang.sql('UPDATE orders SET payBy = createdAt WHERE id = ?', [id])),
      ),

    untilStatus: (path, status) =>
      eventually(async () => {
        const resource = await read(path);
        expect(resource.status).toBe(status);
        return resource;
      }),

    async expire(order) {
      await steps.fallDue(order);
      return steps.untilStatus(`orders/${order.id}`, 'expired');
    },

    /** The feed comes to hold exactly these events about an order, a refund or a packet. */
    expectEvents: ({ id }, types) =>
      eventually(
        async () => {
          const events = await qiang.admin.list('/v1/admin/events');
          expect(events.filter(({ data }) => data.id === id).map(({ type }) => type)).toEqual(types);
        },
        { intervalMs: 250 },
      ),
  };
  return steps;
}
