import { randomBytes } from 'node:crypto';
import { DELIVERY, HOME } from '../delivery/terms';
import { useTill } from '../providers/till';
import { StripeStandIn } from '../servers';
import { eventually, rush, unique } from '../support';
import { buy } from '../support/steps';
import { decided } from '../support/tries';
import { useWebhookReceiver } from '../support/webhook-receiver';
import { useCollector } from './collector';

const SHOP = 'https://shop.example';
const UUID = /^[0-9a-f-]{36}$/;
const PURCHASE = 'host > POST /v1/sales/:id/purchases';
const SETTLED = `${PURCHASE} > batch settle-sale`;

const [collector, receiver, stripe] = [useCollector(), useWebhookReceiver(), new StripeStandIn()];
const env = {
  CORS_ORIGINS: SHOP,
  LOG_LEVEL: 'debug',
  WEBHOOK_EVENTS: 'order.created,order.paid,refund.completed,restock.created,packet.claimed',
  TRACES_PER_SECOND: '10000',
  OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=key%20of%20the%20collector',
  OTEL_SERVICE_NAME: 'sales',
  OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test',
  OTEL_TRACES_SAMPLER: 'parentbased_always_off',
  OTEL_BSP_SCHEDULE_DELAY: '20',
};
beforeAll(() => void Object.assign(env, receiver.env, { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }));
const till = useTill([stripe], { roles: ['api', 'worker'], env });
const { qiang } = till;

function newTrace(flags = '01') {
  const [traceId, spanId] = [16, 8].map((bytes) => randomBytes(bytes).toString('hex'));
  return { traceId, spanId, headers: { traceparent: `00-${traceId}-${spanId}-${flags}` } };
}

const withId = (id, more = {}) => ({ headers: { 'x-request-id': id }, ...more });
const linesOf = (requestId) =>
  qiang.logs.split('\n').flatMap((line) => (line.includes(`"${requestId}"`) ? JSON.parse(line) : []));
const hasPaths = (trace, paths) =>
  till.soon(() => expect(collector.pathsOf(trace)).toEqual(expect.arrayContaining(paths)));
const webhookOf = (type, userId) =>
  eventually(
    () => receiver.tries.find(({ event }) => event.type === type && event.data.userId === userId) ?? false,
  );

/** With one more API process, which other tests do not reach. */
async function withApi(settings, test) {
  const via = await qiang.spawn('api', settings);
  await test(via).finally(() => via.kill());
}

describe("a request's id", () => {
  it.each([
    ['an answer', 200, () => qiang.user(), 'GET', '/v1/wallet'],
    ['a probe', 200, () => qiang.anonymous, 'GET', '/health/live'],
    ['a page', 200, () => qiang.anonymous, 'GET', '/console/'],
    ['a download', 200, () => qiang.admin, 'GET', '/v1/admin/exports/orders'],
    ['a missing token', 401, () => qiang.anonymous, 'GET', '/v1/wallet'],
    ['a refusal on a fast route', 404, () => qiang.user(), 'POST', '/v1/sales/nosuchsale/purchases'],
    ['an unknown route', 404, () => qiang.anonymous, 'GET', '/nowhere'],
    ['a path that cannot be decoded', 404, () => qiang.anonymous, 'GET', '/v1/sales/%zz'],
  ])('is echoed with %s', async (_, status, caller, method, path) => {
    const id = unique('Root=1-a/b+c_d.e:');
    const answer = await decided(() => caller().send(method, path, undefined, withId(id)));
    expect(answer).toMatchObject({ status, headers: { 'x-request-id': id } });
    if (status >= 400) expect(answer.body.requestId).toBe(id);
  });

  it.each(['', 'two words', '<b>', 'a'.repeat(129), ['one', 'two']])(
    'is made anew in place of %j',
    async (id) => {
      const { headers, body } = await qiang.anonymous.get('/nowhere', withId(id));
      expect(headers['x-request-id']).toMatch(UUID);
      expect(body.requestId).toBe(headers['x-request-id']);
    },
  );

  it('is their own for all who share one read', async () => {
    const read = (index) => qiang.anonymous.get('/v1/promotions/nosuchone', withId(`reader-${index}`));
    for (const [index, { headers, body }] of (await rush(30, read)).entries())
      expect([headers['x-request-id'], body.requestId]).toEqual([`reader-${index}`, `reader-${index}`]);
  });

  it('can be sent and read by a page', async () => {
    const asked = { 'access-control-request-headers': 'x-request-id,traceparent' };
    const headers = { origin: SHOP, 'access-control-request-method': 'GET', ...asked };
    expect(
      (await qiang.anonymous.send('OPTIONS', '/v1/wallet', undefined, { headers })).headers,
    ).toMatchObject({
      'access-control-allow-headers': 'x-request-id,traceparent',
      'access-control-expose-headers': expect.stringContaining('x-request-id'),
      'x-request-id': expect.stringMatching(UUID),
    });
  });

  it('finds a change in the action log, and a repeat under an id of its own', async () => {
    const [userId, key] = [unique('li'), unique('key')];
    for (const repeat of [false, true]) {
      const requestId = unique('deposit');
      const path = `/v1/admin/wallets/${userId}/deposits`;
      const answer = await qiang.admin.post(path, { amount: 5 }, withId(requestId, { key }));
      expect(answer.headers['x-request-id']).toBe(requestId);
      const actions = await qiang.admin.list(`/v1/admin/actions?requestId=${requestId}`);
      expect(actions).toMatchObject([{ requestId, target: userId, repeat }]);
    }
  });
});

describe('a trace', () => {
  it('follows a purchase to its provider and its webhooks, and holds no secret or address', async () => {
    const [trace, user] = [newTrace(), qiang.user(unique('someone'))];
    const sale = await qiang.createSale({ price: 1990, delivery: DELIVERY });
    const headers = { ...trace.headers, tracestate: 'shop=hidden', 'x-request-id': 'purchase-1' };
    const { orderId } = (await buy(user, sale, { metadata: { note: 'hidden' } }, { headers })).body;
    const delivery = { option: 'post', address: HOME };
    expect(await decided(() => user.put(`/v1/orders/${orderId}/delivery?hidden=1`, delivery))).toMatchObject({
      status: 200,
    });
    // Neither the buyer's page nor the provider sends a traceparent.
    const { body: checkout } = await decided(() => till.ask({ id: orderId, userId: user.id }));
    stripe.open(checkout);
    stripe.pay(checkout);
    await till.deliverAll();

    const checkingOut = `${SETTLED} > POST /v1/orders/:id/checkouts`;
    const paying = `${SETTLED} > POST /v1/providers/:provider/notifications > batch reported-payment`;
    await hasPaths(trace, [
      `${PURCHASE} > gate`,
      `${SETTLED} > commit`,
      `${SETTLED} > webhook order.created`,
      `${SETTLED} > PUT /v1/orders/:id/delivery`,
      `${checkingOut} > batch checkout > commit`,
      `${checkingOut} > stripe start a checkout`,
      `${paying} > commit`,
      `${paying} > webhook order.paid`,
    ]);
    const spans = collector.spansOf(trace);
    expect(spans.find(({ parentSpanId }) => parentSpanId === trace.spanId)).toMatchObject({
      'service.name': 'sales',
      'deployment.environment.name': 'test',
      'qiang.role': 'api',
      'qiang.request_id': 'purchase-1',
    });
    expect(spans.find(({ name }) => name === 'webhook order.created')).toMatchObject({
      'qiang.role': 'worker',
    });
    const sent = (await webhookOf('order.paid', user.id)).headers.traceparent.split('-');
    expect(spans).toContainEqual(expect.objectContaining({ name: 'webhook order.paid', spanId: sent[2] }));
    await eventually(() => expect(linesOf('purchase-1').at(-1)).toMatchObject({ traceId: trace.traceId }));

    expect(collector.exports[0]).toMatchObject({
      url: '/v1/traces',
      headers: { 'x-api-key': 'key of the collector' },
    });
    const everything = collector.exports.map(({ body }) => body).join();
    const secrets = Object.entries(qiang.env).flatMap(([name, value]) =>
      /SECRET|TOKEN|URL/.test(name) ? value : [],
    );
    for (const text of [
      ...secrets,
      user.token,
      user.id,
      HOME.name,
      HOME.line1,
      'hidden',
      '127.0.0.1',
      'key of the',
    ])
      expect(everything).not.toContain(text);
  });

  it('goes on in the worker that asks a provider later, and marks a call that failed', async () => {
    const [trace, { order }] = [newTrace(), await till.paid()];
    till.fail('refund', '500');
    await decided(() => till.refund(order, {}, { ...trace, key: order.id }));
    const task = 'host > POST /v1/admin/orders/:id/refunds > batch refund > task refund';
    await hasPaths(trace, [
      `${task} > stripe refund`,
      `${task} > batch refund-report > webhook refund.completed`,
    ]);
    const calls = collector.spansOf(trace).filter(({ name }) => name === 'stripe refund');
    expect(calls.map(({ status }) => status.code)).toContain(2);
  });

  it('reaches the webhook of a restock', async () => {
    const [trace, { order }] = [newTrace(), await till.paid()];
    const path = `/v1/admin/orders/${order.id}/restocks`;
    await decided(() => qiang.admin.post(path, { quantity: 1 }, { ...trace, key: `restock-${order.id}` }));
    await hasPaths(trace, [
      'host > POST /v1/admin/orders/:id/restocks > batch restock-only > webhook restock.created',
    ]);
  });

  it('takes the direct path', async () => {
    const [trace, packet] = [newTrace(), await qiang.sendCampaign({ count: 2, strategy: 'database' })];
    await decided(() => qiang.user().post(`/v1/packets/${packet.id}/claims`, {}, trace));
    const settled = 'host > POST /v1/packets/:id/claims > batch settle-packet';
    await hasPaths(trace, [`${settled} > commit`, `${settled} > webhook packet.claimed`]);
  });

  it('stays with its own member of a batch', async () => {
    const sale = await qiang.createSale({ quantity: 20 });
    const buyers = Array.from({ length: 20 }, (_, index) => ({
      user: qiang.user(),
      ...newTrace(`0${index % 2}`),
    }));
    const [worker] = qiang.workers;
    await worker.stop();
    await rush(20, (index) => {
      const { user, headers } = buyers[index];
      const options = { headers: { ...headers, prefer: 'respond-async' } };
      return eventually(
        async () => (await user.post(`/v1/sales/${sale.id}/purchases`, {}, options)).status < 300,
      );
    }).finally(() => worker.start());

    for (const [index, buyer] of buyers.entries()) {
      const { traceparent } = (await webhookOf('order.created', buyer.user.id)).headers;
      expect(traceparent?.split('-')[1]).toBe(index % 2 ? buyer.traceId : undefined);
      if (index % 2) await hasPaths(buyer, [`${SETTLED} > commit`]);
      else expect(collector.spansOf(buyer)).toEqual([]);
    }
    const sizes = buyers
      .flatMap((buyer) => collector.spansOf(buyer))
      .map((span) => span['qiang.batch.size'] ?? 0);
    expect(Math.max(...sizes)).toBeGreaterThan(1);
  });

  it('is bounded in a flood, and a collector that stalls holds up no request and no shutdown', () => {
    const settings = {
      TRACES_PER_SECOND: '1',
      OTEL_EXPORTER_OTLP_PROTOCOL: '',
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/stalled`,
      OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
    };
    return withApi(settings, async (via) => {
      const [first, bought, sale] = [newTrace(), newTrace(), await qiang.createSale()];
      const user = qiang.user().via(via);
      await qiang.anonymous.via(via).get('/v1/wallet', first);
      const { headers, body } = await eventually(
        () => collector.exports.find(({ url }) => url === '/stalled') ?? false,
      );
      expect(headers['content-type']).toBe('application/x-protobuf');
      expect(body.toString('hex')).toContain(first.traceId);

      await rush(50, () => qiang.anonymous.via(via).get('/v1/wallet', newTrace()));
      expect((await buy(user, sale, {}, bought)).status).toBe(201);
      const { traceparent } = (await webhookOf('order.created', user.id)).headers;
      expect(traceparent).toContain(bought.traceId);
      expect((await qiang.admin.via(via).get('/metrics')).text).toMatch(
        /^qiang_untraced_requests_total [1-9]/m,
      );
      await via.stop();
      expect(via.logs).toContain('The collector did not take some spans');
    });
  });
});

it('traces nothing while it is off, and still logs the id of each request that fails', () =>
  withApi({ OTEL_SDK_DISABLED: 'true', LOG_LEVEL: 'info' }, async (via) => {
    const [trace, user] = [newTrace(), qiang.user().via(via)];
    const { orderId } = (await buy(user, await qiang.createSale({ price: 1990 }), {}, trace)).body;
    expect((await webhookOf('order.created', user.id)).headers).not.toHaveProperty('traceparent');
    expect(collector.spansOf(trace)).toEqual([]);

    stripe.meddle = () => '500';
    for (const requestId of ['first-failure', 'same-failure']) {
      await user.post(`/v1/orders/${orderId}/checkouts`, { provider: 'stripe' }, withId(requestId));
      const line = { msg: 'answered', route: '/v1/orders/:id/checkouts', status: 503, code: 'try_again' };
      await eventually(() => expect(linesOf(requestId).at(-1)).toMatchObject(line));
    }
    expect(linesOf('first-failure')[0].msg).toContain('stripe failed to start a checkout');
  }));
