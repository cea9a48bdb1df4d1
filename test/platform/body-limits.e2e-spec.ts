import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { inSeconds, outcomeOf, rush, tally, useQiang } from '../support';

const MEBIBYTE = 1024 * 1024;
const NO_ID = 'nosuchid';

const qiang = useQiang();

const callerOf = (path) => (path.includes('/admin/') ? qiang.admin : qiang.user('ann'));
const send = (method, path, body, options?) =>
  callerOf(path).send(method.toUpperCase(), path.replace(/{\w+}/g, NO_ID), body, options);

const fields = (count, value = 0) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`field${index}`, value]));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** Every route that takes JSON, with the limit that OpenAPI gives for it. */
let routes;
beforeAll(async () => {
  const { paths } = (await qiang.anonymous.get('/openapi.json')).body;
  routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations)
      .filter(([, { requestBody }]) => requestBody?.content['application/json'])
      .map(([method, operation]) => ({ method, path, limit: operation['x-body-limit'] })),
  );
  expect(routes.length).toBeGreaterThan(20);
});

async function expectOnEveryRoute(outcome, bodyFor, options?) {
  for (const { method, path, limit } of routes) {
    const answer = await send(method, path, bodyFor(limit), { key: 'k', ...options });
    expect([method, path, outcomeOf(answer)]).toEqual([method, path, outcome]);
  }
}

describe('every route', () => {
  it('refuses a wide or a deep body of under 1 MB', async () => {
    for (const body of [JSON.stringify(fields(50_000)), nested(100_000)])
      await expectOnEveryRoute('too_large', () => body);
  });

  it('takes the bytes that OpenAPI says, and not one more, announced or not', async () => {
    for (const headers of [{}, { 'transfer-encoding': 'chunked' }])
      await expectOnEveryRoute('too_large', ({ bytes }) => '{}'.padEnd(bytes + 1), { headers });
    for (const { method, path, limit } of routes)
      expect((await send(method, path, '{"a":1}'.padEnd(limit.bytes))).status).not.toBe(413);
  });

  it('takes the values that OpenAPI says, and not one more', async () => {
    const listOf = (values) => JSON.stringify(Array(values - 1).fill(0));
    await expectOnEveryRoute('too_large', ({ values }) => listOf(values + 1));
    for (const { method, path, limit } of routes)
      expect((await send(method, path, listOf(limit.values))).status).not.toBe(413);
  });
});

describe('a valid body passes', () => {
  const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  /** Indented, and with every character of every name and text as an escape. */
  const escaped = (body) =>
    JSON.stringify(body, null, 8).replace(
      /"([^"]*)"/g,
      (_, inner) => `"${inner.replace(/./gs, escapeUnit)}"`,
    );

  const wide = (length) => '🧧'.repeat(length);
  const time = (seconds) => inSeconds(seconds).replace('Z', '000000+00:00');
  const metadata = Object.fromEntries(
    Array.from({ length: 20 }, (_, index) => [`${10 + index}`, 'x'.repeat(index === 0 ? 108 : 100)]),
  );
  const solution = wide(2_000);
  const money = 1e12;
  const packet = () => ({
    ...{ amount: 2_000_000, count: 500, kind: 'lucky', minShare: 1, maxShare: money, metadata },
    ...{ greeting: wide(200), group: wide(128), passphrase: wide(200), claimsVisibility: 'participants' },
    ...{ startsAt: time(60), endsAt: time(600), recipients: Array(1_000).fill(wide(75)) },
  });
  const saleTerms = () => ({
    ...{ title: wide(200), price: money, listPrice: money, perUserLimit: 1, challenge: false, metadata },
    ...{ imageUrl: `https://shop.example/${wide(1_000)}`, paymentWindowSeconds: 31_622_400 },
    ...{ visibleAt: time(30), startsAt: time(60), endsAt: time(600) },
  });
  const releases = () => Array(100).fill({ quantity: 1e7, at: time(120) });

  it.each([
    ['/v1/sales/{id}/purchases', () => ({ quantity: 1e9, expectedPrice: money, metadata, solution }), 404],
    ['/v1/packets/{id}/claims', () => ({ passphrase: wide(200), solution }), 404],
    ['/v1/challenges', () => ({ saleId: 'a'.repeat(32), packetId: null }), 201],
    ['/v1/packets', packet, 409],
    ['/v1/admin/packets', () => ({ ...packet(), senderId: wide(128), strategy: 'presplit' }), 409],
    ['/v1/admin/sales', () => ({ ...saleTerms(), sku: wide(128), releases: releases() }), 201],
    ['/v1/admin/sales/{id}', saleTerms, 404, 'patch'],
    ['/v1/admin/sales/{id}/releases', () => releases()[0], 404],
    ['/v1/admin/wallets/{userId}/deposits', () => ({ amount: money, reference: wide(255) }), 201],
    [
      '/v1/admin/orders/{id}/payments',
      () => ({ provider: wide(64), reference: wide(255), amount: money, paidAt: time(0) }),
      404,
    ],
    ['/v1/admin/orders/{id}/refunds', () => ({ amount: money, restockQuantity: 1e9, note: wide(500) }), 404],
    ['/v1/admin/refunds/{id}/complete', () => ({ reference: wide(255) }), 404],
    ['/v1/admin/refunds/{id}/fail', () => ({ note: wide(500) }), 404],
    ['/v1/admin/blocklist', () => ({ userIds: Array(10_000).fill(wide(6)), cancelUnpaid: false }), 200],
  ])('at its largest and fully escaped: %s', async (path, body, status, ...[method = 'post']) => {
    const answer = await send(method, path, escaped(body()));
    expect(answer).toMatchObject({ status });
  });

  it('with text that looks like JSON', async () => {
    const body = { metadata: { a: '\\', b: '",[{'.repeat(400) } };
    expect(outcomeOf(await send('post', '/v1/sales/{id}/purchases', body))).toBe('not_found');
  });
});

describe('the refusal', () => {
  const head = (length) =>
    `POST /v1/sales/${NO_ID}/purchases HTTP/1.1\r\nHost: qiang\r\nAuthorization: Bearer ${qiang.user().token}\r\n` +
    `Content-Length: ${length}\r\n\r\n`;
  const open = () =>
    connect({ host: '127.0.0.1', port: Number(new URL(qiang.url).port), allowHalfOpen: true });

  it('names the limit, and comes before the body is sent', async () => {
    const socket = open();
    socket.write(head(100_000));
    expect(await text(socket)).toMatch(/^HTTP\/1.1 413 .*problem\+json.*"The limit is \d+ bytes\."/s);
    socket.destroy();
  });

  it('does not reset a client that goes on sending', async () => {
    const socket = open();
    socket.write(head(8 * MEBIBYTE));
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413/);
    socket.end(Buffer.alloc(8 * MEBIBYTE));
    expect(await once(socket, 'close')).toEqual([false]);
  });

  it('reaches each of many clients that send at once', async () => {
    const body = JSON.stringify(fields(60_000));
    const answers = await rush(40, () => send('post', '/v1/sales/{id}/purchases', body), { concurrency: 8 });
    expect(tally(answers)).toEqual({ too_large: 40 });
  });

  it('of a huge name is small', async () => {
    const answer = await send('post', '/v1/packets', { amount: 1, count: 1, ['a'.repeat(500_000)]: 0 });
    expect(answer.body.errors).toMatchObject([{ field: 'a'.repeat(200), message: 'is not a known field' }]);
  });
});

it('parses nothing for an unknown path', async () => {
  expect(outcomeOf(await qiang.anonymous.post('/v1/nowhere', '['.repeat(100_000)))).toBe('not_found');
});

test.each(['with its headers', 'after them'])(
  'a fast route reads a body that comes %s, whatever its type',
  async (when) => {
    const { hostname, port } = new URL(qiang.url);
    const [socket, body] = [connect(Number(port), hostname), '{"quantity":0}'];
    const head = [
      `POST /v1/sales/${NO_ID}/purchases HTTP/1.1`,
      ...['Host: shop', 'Connection: close', 'Content-Type: json', `Content-Length: ${body.length}`],
      `Authorization: Bearer ${qiang.user().token}`,
    ].join('\r\n');
    socket.write(`${head}\r\n\r\n${when === 'after them' ? '' : body}`);
    if (when === 'after them') await qiang.admin.get('/v1/admin/sales').then(() => socket.write(body));
    expect(await text(socket)).toContain('"field":"quantity","code":"out_of_range"');
  },
);
