import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { createClient, Problem } from '../../dist/src/client';
import { followEvents, verifyWebhook } from '../../dist/src/client/server';
import { eventually, unique, useQiang } from '../support';

const qiang = useQiang({ audited: true });

/** Stands between the client and Qiang. Each of `tricks` is played on one POST, and gets a way to pass it on. */
let tricks = [];
const middle = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = method === 'GET' ? undefined : await buffer(request);
  const passOn = (more = {}) => fetch(qiang.url + url, { method, body, headers: { ...headers, ...more } });
  const answer = await ((method === 'POST' && tricks.shift()) || ((pass) => pass()))(passOn);
  if (!answer) return response.destroy();
  response
    .writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' })
    .end(await answer.text());
});
beforeAll(() => new Promise((resolve) => middle.listen(0, '127.0.0.1', resolve)));
afterAll(() => middle.close().closeAllConnections());

const loseAnswer = (passOn) => passOn().then(() => undefined);
const pending = (passOn) => passOn({ prefer: 'respond-async' });
const refuse = (status, code) => () =>
  Response.json(
    { status, code, title: code },
    { status, headers: { 'content-type': 'application/problem+json' } },
  );

function clientOf({ token }, ...played) {
  tricks = played;
  return createClient({ baseUrl: `http://127.0.0.1:${middle.address().port}/`, token });
}

const TROUBLES = [
  ['nothing goes wrong', []],
  ['it is pending', [pending]],
  ['answers are lost', [loseAnswer, refuse(503, 'try_again'), refuse(429, 'rate_limited')]],
  ['a proxy fails', [() => new Response('<html>', { status: 502 })]],
  ['the repeat of a win is refused', [loseAnswer, refuse(409, 'sold_out')]],
];

describe('buy and claim', () => {
  it.each(TROUBLES)('end with one order when %s', async (_, played) => {
    const [sale, user] = [await qiang.createSale({ perUserLimit: 4 }), qiang.user()];
    const purchase = await clientOf(user, ...played).buy(sale.id, { quantity: 2 });
    expect([tricks, await user.list('/v1/orders')]).toMatchObject([
      [],
      [{ id: purchase.orderId, quantity: 2 }],
    ]);
  });

  it.each(TROUBLES)('end with the share when %s', async (_, played) => {
    const [packet, user] = [await qiang.sendPacket(), qiang.user()];
    const { amount } = await clientOf(user, ...played).claim(packet.id);
    expect([tricks, await qiang.balance(user.id)]).toEqual([[], amount]);
  });

  it('throw a refusal with its code', async () => {
    const sale = await qiang.createSale({ quantity: 1 });
    await clientOf(qiang.user()).buy(sale.id);
    const buying = clientOf(qiang.user(), loseAnswer).buy(sale.id);
    await expect(buying).rejects.toBeInstanceOf(Problem);
    await expect(buying).rejects.toMatchObject({ code: 'sold_out', status: 409, isUndecided: false });
  });
});

describe('any other call', () => {
  const deposit = (client, userId, options?) =>
    client.post('/v1/admin/wallets/{userId}/deposits', { userId, body: { amount: 5 }, ...options });

  it('keeps its key through its tries, and its parameters as text', async () => {
    const userId = unique('a/b?c#d%');
    await deposit(clientOf(qiang.admin, loseAnswer), userId);
    expect(await qiang.balance(userId)).toBe(5);
    await expect(deposit(clientOf(qiang.admin), '..')).rejects.toThrow('userId cannot be');
  });

  it('sends no null that would clear a field or drop a filter by mistake', async () => {
    const client = clientOf(qiang.admin);
    const { id } = await qiang.createSale();
    const edit = (body) => client.patch('/v1/admin/sales/{id}', { id, body });
    await expect(edit({ listPrice: NaN })).rejects.toThrow('listPrice cannot be NaN');
    await expect(edit({ visibleAt: new Date('soon') })).rejects.toThrow('visibleAt cannot be Invalid Date');
    expect(await edit({ listPrice: null })).toMatchObject({ listPrice: null });
    const query = { cursor: null, saleId: null };
    await expect(client.get('/v1/admin/orders', { query })).rejects.toThrow('saleId cannot be null');
  });

  it('stays undecided, with its key, if time runs out on a rate limit after a lost answer', async () => {
    const userId = unique('user');
    const client = clientOf(qiang.admin, loseAnswer, ...Array(9).fill(refuse(429, 'rate_limited')));
    const problem = await deposit(client, userId, { retryForMs: 1_000 }).catch((error) => error);
    expect(problem).toMatchObject({ code: 'no_answer', isUndecided: true });
    await deposit(clientOf(qiang.admin), userId, { key: problem.key });
    expect(await qiang.balance(userId)).toBe(5);
  });
});

describe('the server part', () => {
  it('follows the feed, and goes on from its cursor', async () => {
    const client = clientOf(qiang.admin);
    let cursor;
    async function followToNewOrder() {
      const { orderId } = await clientOf(qiang.user()).buy((await qiang.createSale()).id);
      const [seen, stop] = [[], new AbortController()];
      const onEvent = ({ data }) => seen.push(data.id);
      const following = followEvents(client, {
        cursor,
        onEvent,
        onCursor: (next) => (cursor = next),
        signal: stop.signal,
      });
      await eventually(() => seen.includes(orderId)).finally(() => stop.abort());
      await following;
      return { seen, orderId };
    }
    await followToNewOrder();
    const { seen, orderId } = await followToNewOrder();
    expect(seen).toEqual([orderId]);
  });

  it('takes a webhook only with its signature', () => {
    const [secret, now, body] = [`whsec_${btoa('x'.repeat(24))}`, new Date(), '{"type":"order.paid"}'];
    const signature = new Webhook(secret).sign('1', now, body);
    const headers = {
      'webhook-id': '1',
      'webhook-timestamp': `${Math.floor(now / 1000)}`,
      'webhook-signature': signature,
    };
    expect(verifyWebhook(secret, Buffer.from(body), new Headers(headers))).toEqual({ type: 'order.paid' });
    expect(() => verifyWebhook(secret, `${body} `, headers)).toThrow();
  });
});

it('loads none of the server', () => {
  const script = `require('qiang'); require('qiang/client'); console.log(JSON.stringify(Object.keys(require.cache)))`;
  const loaded = JSON.parse(execFileSync(process.execPath, ['-e', script]));
  expect(loaded.filter((path) => !path.includes('/dist/src/client/'))).toEqual([]);
});

it.each([
  ['nothing goes wrong', []],
  ['it is pending', [pending]],
  ['its answer is lost', [loseAnswer]],
])('taps and wins once when %s', async (_, played) => {
  const [rain, user] = [await qiang.createRain({ winsPerUser: 1 }), qiang.user()];
  const client = clientOf(user, ...played);
  const win = await client.tap(rain.id, { round: 1, tap: 1 });
  expect(win).toMatchObject({ won: true, amount: await qiang.balance(user.id) });
  expect(await client.tap(rain.id, { round: 1, tap: 2 })).toEqual({ won: false });
});
