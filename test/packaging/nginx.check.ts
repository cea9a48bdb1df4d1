import { countBy, eventually, outcomeOf, rush, tally, useQiang } from '../support';
import { Nginx } from './nginx';

const ORIGIN = 'https://shop.example';
const FROM_PAGE = { headers: { origin: ORIGIN } };
const READABLE = { 'access-control-allow-origin': ORIGIN };
const RETRY_READABLE = {
  ...READABLE,
  'retry-after': '1',
  'access-control-expose-headers': 'Retry-After, X-Request-Id',
};

const qiang = useQiang({
  roles: ['api', 'api', 'worker'],
  env: { TRUST_PROXY: '127.0.0.1', RATE_LIMIT_IP: '30/3600', CORS_ORIGINS: ORIGIN },
});
const nginx = new Nginx();
beforeAll(() => nginx.start(qiang.apis));
afterAll(() => nginx.stop().then(() => nginx.directory.remove()));

const buy = (sale, headers = {}) =>
  qiang.user().via(nginx).post(`/v1/sales/${sale.id}/purchases`, {}, { headers });

/** A busy machine answers a winner with 202. */
const verdictsOf = (answers) =>
  countBy(answers, (answer) => (answer.status < 300 ? 'won' : outcomeOf(answer)));
const preflight = () =>
  qiang.anonymous.via(nginx).send('OPTIONS', '/v1/packets', undefined, {
    headers: {
      origin: ORIGIN,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization',
    },
  });
const NGINX_PREFLIGHT = {
  status: 204,
  headers: { ...READABLE, 'access-control-allow-headers': 'authorization', 'access-control-max-age': '0' },
};

test("Qiang's answers can be read only from its own origins", async () => {
  const allowedFor = async (origin) =>
    (await qiang.user().via(nginx).get('/v1/wallet', { headers: { origin } })).headers[
      'access-control-allow-origin'
    ];
  expect([await allowedFor(ORIGIN), await allowedFor('https://other.example')]).toEqual([ORIGIN, undefined]);
});

test('purchases are spread over both API processes', async () => {
  const sale = await qiang.createSale({ quantity: 5 });
  expect(verdictsOf(await rush(20, () => buy(sale)))).toEqual({ won: 5, sold_out: 15 });
  for (const via of qiang.apis)
    expect((await qiang.admin.get('/metrics', { via })).text).toContain('qiang_answers_total{');
  await qiang.expectCleanAudit();
});

test('a client cannot pass for another address', async () => {
  const sale = await qiang.createSale({ quantity: 20 });
  const answers = await rush(20, (index) => buy(sale, { 'x-forwarded-for': `192.0.2.${index}` }));
  expect(verdictsOf(answers)).toEqual({ won: 10, rate_limited: 10 });
});

test('an oversized body is refused in the words of the contract', async () => {
  const answer = await qiang
    .user()
    .via(nginx)
    .post('/v1/packets', ' '.repeat(1024 * 1024 + 1), FROM_PAGE);
  expect(answer).toMatchObject({ status: 413, headers: READABLE, body: { code: 'too_large' } });
});

test.each([
  ['Qiang', '{'],
  ['Nginx', ' '.repeat(1024 * 1024 + 1)],
])("a refusal by %s has the request's id, or a new one in place of a bad one", async (_, sent) => {
  const idFor = async (id) => {
    const { headers, body } = await qiang
      .user()
      .via(nginx)
      .post('/v1/packets', sent, { headers: { 'x-request-id': id } });
    expect(body.requestId).toBe(headers['x-request-id']);
    return body.requestId;
  };
  expect(await idFor('shop-17')).toBe('shop-17');
  expect(await idFor('"}')).toMatch(/^[0-9a-f]{32}$/);
});

test('a body that Qiang refuses early is a 413, and takes no process out of service', async () => {
  const send = () => qiang.user().via(nginx).post('/v1/sales/nosuchid/purchases', ' '.repeat(1_000_000));
  expect(tally(await rush(20, send, { concurrency: 4 }))).toEqual({ too_large: 20 });
});

test('one address that floods is limited, and operators are not', async () => {
  const limited = await eventually(async () => {
    const answers = await rush(400, () => qiang.anonymous.via(nginx).get('/health/live', FROM_PAGE));
    return answers.find(({ status }) => status === 429) ?? false;
  });
  expect(limited).toMatchObject({
    body: { code: 'rate_limited' },
    headers: { ...RETRY_READABLE, 'content-type': 'application/problem+json' },
  });
  expect((await qiang.admin.via(nginx).get('/v1/admin/sales')).status).toBe(200);
});

test('a flood does not fail its preflights, which would hide the 429 from the page', async () => {
  await eventually(async () => {
    const answers = await rush(150, preflight);
    expect(tally(answers)).toEqual({ 204: 150 });
    expect(answers.find(({ headers }) => headers['access-control-max-age'] === '0')).toMatchObject(
      NGINX_PREFLIGHT,
    );
  });
});

test('the loss of one API process loses no request, and the loss of both is a 503', async () => {
  const deposit = () =>
    qiang.admin.via(nginx).post('/v1/admin/wallets/li/deposits', { amount: 1 }, FROM_PAGE);
  await qiang.apis[0].kill();
  expect(tally(await rush(20, deposit))).toEqual({ 201: 20 });
  await qiang.apis[0].kill();
  expect(await deposit()).toMatchObject({
    status: 503,
    headers: RETRY_READABLE,
    body: { code: 'try_again' },
  });
  expect(await preflight()).toMatchObject(NGINX_PREFLIGHT);
});
