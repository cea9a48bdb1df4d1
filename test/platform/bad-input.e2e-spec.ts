import { inSeconds, outcomeOf, tally, useQiang } from '../support';
import { decided, verdictOf } from '../support/tries';

const TABLES = 'wallets, ledger_entries, packets, claims, sales, releases, orders, idempotency_keys';

const qiang = useQiang();

let packet, sale;
beforeAll(async () => {
  await qiang.deposit('ann', 1e12);
  [packet, sale] = await Promise.all([qiang.sendPacket({ count: 50 }), qiang.createSale({ quantity: 50 })]);
});

const ROUTES = {
  deposit: () => ['/v1/admin/wallets/ann/deposits', { amount: 100 }],
  packet: () => ['/v1/packets', { amount: 100, count: 10 }],
  campaign: () => ['/v1/admin/packets', { senderId: 'ann', amount: 1e9, count: 10 }],
  sale: () => [
    '/v1/admin/sales',
    { sku: 'pot', title: 'Pot', price: 500, endsAt: inSeconds(600), releases: [{ quantity: 1 }] },
  ],
  claim: () => [`/v1/packets/${packet.id}/claims`, {}],
  purchase: () => [`/v1/sales/${sale.id}/purchases`, {}],
};

const callerOf = (path) => (path.includes('/admin/') ? qiang.admin : qiang.user('ann'));

/** `change` is laid over a valid body, or replaces it if it is raw. */
function post(route, change, options?) {
  const [path, valid] = ROUTES[route]();
  const isRaw = typeof change === 'string' || Buffer.isBuffer(change);
  return callerOf(path).post(path, isRaw ? change : { ...valid, ...change }, options);
}

function expectInvalid({ status, body }, field) {
  expect({ status, ...body }).toMatchObject({
    status: 400,
    code: 'validation_failed',
    errors: [{ field, message: expect.any(String) }],
  });
}

const strings = (count, text) => Object.fromEntries(Array.from({ length: count }, (_, key) => [key, text]));

describe('a refused request changes nothing, and names the field', () => {
  let before;
  const checksums = () => qiang.sqlOnEach(`CHECKSUM TABLE ${TABLES}`);
  beforeAll(async () => void (before = await checksums()));
  afterEach(async () => expect(await checksums()).toEqual(before));

  const money = [0, -1, 1.5, '100', 1e12 + 1, true, [1], {}];
  const text = ['a\0b', 'a\ud800', '\udc00a', 7, ['a'], 'x'.repeat(256)];
  const times = [
    ...['2030-11-11T10:00:00', '2030-11-11', '2030-02-30T10:00:00Z', '2030-11-11T25:00:00Z'],
    ...['9999-01-01T00:00:00Z', 'tomorrow', '', 1920621600000],
  ];
  const metadata = ['a', ['a'], { a: 1 }, { a: {} }, { a: '\0' }, { '\ud800': 'a' }];
  const bulkyMetadata = [strings(21, 'a'), strings(2, '红'.repeat(350))];

  it.each([
    ['deposit', 'amount', [...money, null, undefined]],
    ['deposit', 'reference', text],
    ['packet', 'amount', [...money, 9, 2_000_001]],
    ['packet', 'count', [0, 2.5, '10', 501, undefined]],
    ['packet', 'kind', ['Lucky', 1]],
    ['packet', 'greeting', [...text, '🧧'.repeat(201)]],
    ['packet', 'passphrase', [...text, '', ' \u3000', '\ufe0f', '\u200b \u3164']],
    ['packet', 'startsAt', times],
    ['packet', 'endsAt', [...times, '2020-01-01T00:00:00Z']],
    ['packet', 'recipients', ['bob', [], [''], [null], [['bob']], Array(1_001).fill('bob')]],
    ['packet', 'minShare', [...money, 11]],
    ['packet', 'maxShare', [...money, 9]],
    ['packet', 'metadata', [...metadata, ...bulkyMetadata]],
    ['packet', 'strategy', ['database']],
    ['packet', 'senderId', ['bob']],
    ['campaign', 'senderId', [...text.filter((value) => value !== 7), '', undefined]],
    ['campaign', 'count', [10_000_001]],
    ['campaign', 'strategy', ['redis']],
    ['sale', 'price', [...money.slice(1), undefined]],
    ['sale', 'sku', [...text, '']],
    ['sale', 'imageUrl', ['javascript:alert(1)', 'pot.png']],
    ['sale', 'endsAt', [...times, '2020-01-01T00:00:00Z', undefined]],
    [
      'sale',
      'releases',
      [[], {}, [1], [null], Array(101).fill({ quantity: 1 }), Array(2).fill({ quantity: 1e9 })],
    ],
    ['sale', 'perUserLimit', [0, 1.5]],
    ['sale', 'paymentWindowSeconds', [0, '60']],
    ['claim', 'passphrase', text],
    ['claim', 'amount', [100]],
    ['purchase', 'quantity', [0, -1, 1.5, '1', 1e9 + 1]],
    ['purchase', 'expectedPrice', money.slice(1)],
    ['purchase', 'metadata', [...metadata, ...bulkyMetadata]],
  ])('%s: %s', async (route, field, values) => {
    for (const value of values) expectInvalid(await post(route, { [field]: value }), field);
  });

  it.each([
    ['packet', ['recipients', 'group', 'passphrase', 'startsAt', 'minShare', 'maxShare', 'claimsVisibility']],
    ['sale', ['group', 'earlyAccess', 'startsAt', 'visibleAt', 'perUserLimit', 'challenge', 'raffle']],
    ['purchase', ['quantity', 'expectedPrice']],
  ])('%s: null where it would drop a guard', async (route, fields) => {
    for (const field of fields) expectInvalid(await post(route, { [field]: null }), field);
  });

  it.each([
    ['sale', 'releases.0.at', { releases: [{ quantity: 1, at: null }] }],
    ['sale', 'releases.1.quantity', { releases: [{ quantity: 1 }, { quantity: 0 }] }],
    ['sale', 'releases.0.when', { releases: [{ quantity: 1, when: 'now' }] }],
    ['sale', 'releases.0.at', { releases: [{ quantity: 1, at: inSeconds(7_200) }] }],
    ['sale', 'perUserLimit', { price: 1e12, perUserLimit: 2 }],
    ['campaign', 'count', { strategy: 'presplit', count: 1_000_001 }],
    ['packet', 'amount', { amount: 10, count: 15 }],
    ['deposit', 'amount', '{"amount":1e999}'],
  ])('%s: %s in %j', async (route, field, change) => expectInvalid(await post(route, change), field));

  it('every bad field at once, up to a bound', async () => {
    const { body } = await post('packet', { amount: '1', count: 0, colour: 'red' });
    expect(body.errors.map(({ field }) => field).sort()).toEqual(['amount', 'colour', 'count']);
    expect((await post('packet', strings(1_000, ''))).body.errors).toHaveLength(50);
  });

  it.each(Object.keys(ROUTES))('%s: a body that is no JSON object', async (route) => {
    const notUtf8 = Buffer.from('{"a":"\xff"}', 'latin1');
    for (const body of ['{"amount":', 'amount=1', '[]', '"a"', '1', 'null', notUtf8]) {
      expectInvalid(await post(route, body), 'body');
    }
  });

  it.each(['__proto__', 'constructor', 'toString'])('a key named %s', async (key) => {
    for (const route of Object.keys(ROUTES)) expectInvalid(await post(route, { [key]: { amount: 1 } }), key);
    expectInvalid(await post('sale', { releases: [{ quantity: 1, [key]: {} }] }), `releases.0.${key}`);
  });

  it.each(['amount', 'metadata', 'recipients', 'unknown'])('deep nesting in %s', async (field) => {
    const depth = 1_000;
    for (const deep of [
      '['.repeat(depth) + ']'.repeat(depth),
      `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`,
    ]) {
      expectInvalid(await post('packet', `{"amount":100,"count":10,"${field}":${deep}}`), field);
    }
  });

  it('a key or a user id that is too long', async () => {
    expectInvalid(await post('deposit', {}, { key: 'k'.repeat(256) }), 'Idempotency-Key');
    for (const userId of ['u'.repeat(129), 'a%00']) {
      expectInvalid(await qiang.admin.post(`/v1/admin/wallets/${userId}/deposits`, { amount: 1 }), 'userId');
    }
  });

  it.each([
    ['limit', ['0', '501', '-1', '1.5', 'ten', '', '1&limit=2']],
    ['cursor', ['nonsense', '', '%00', btoa('after:'), btoa('after:1 OR 1'), 'a&cursor=b']],
    ['from', ['2030-11-11T10:00:00', 'yesterday']],
    ['page', ['2']],
    ['constructor', ['2']],
  ])('%s in a query', async (field, values) => {
    const lists = ['/v1/sales', '/v1/claims', '/v1/wallet/entries', '/v1/admin/packets', '/v1/admin/sales'];
    for (const path of lists) {
      for (const value of values) expectInvalid(await callerOf(path).get(`${path}?${field}=${value}`), field);
    }
  });
});

describe('a POST with nothing to say', () => {
  const types = ['application/json', 'application/json; charset=utf-8', 'application/x-www-form-urlencoded'];

  async function verdictsFor(body, headers) {
    const { token } = qiang.user();
    const send = async (path) => {
      const request = { method: 'POST', body, headers: { authorization: `Bearer ${token}`, ...headers } };
      const response = await fetch(qiang.url + path, request);
      return { status: response.status, body: await response.json() };
    };
    const routes = [ROUTES.claim(), ROUTES.purchase()];
    return (await Promise.all(routes.map(([path]) => decided(() => send(path))))).map(verdictOf);
  }

  it.each([undefined, ...types, 'text/plain'])('may be empty or {} as %s', async (type) => {
    // Bytes, because fetch would give a string a content type of its own.
    for (const body of [undefined, Buffer.from(''), Buffer.from('{}')]) {
      expect(await verdictsFor(body, type && { 'content-type': type })).toEqual(['won', 'won']);
    }
  });

  it('may be chunked with no chunk', async () => {
    const [user, options] = [qiang.user(), { headers: { 'transfer-encoding': 'chunked' } }];
    expect(verdictOf(await decided(() => user.post(ROUTES.claim()[0], undefined, options)))).toBe('won');
  });
});

it('accepts input right at the limits, and null where it is harmless', async () => {
  const answers = [
    await post('packet', {
      amount: 2_000_000,
      count: 500,
      greeting: '🧧'.repeat(200),
      kind: null,
    }),
    await post('packet', { recipients: Array.from({ length: 1_000 }, (_, id) => `${id}`.padEnd(128, '红')) }),
    await post('packet', { metadata: strings(20, '\u0001'.repeat(100)) }),
    await post('deposit', { amount: 1e12, reference: '🧧'.repeat(255) }),
    await post('sale', { sku: '🧧'.repeat(128), price: 1e12, releases: Array(100).fill({ quantity: 1e7 }) }),
  ];
  expect(tally(answers)).toEqual({ 201: 5 });
  expect(outcomeOf(await qiang.admin.get('/v1/admin/packets?limit=500'))).toBe(200);
  await qiang.expectCleanAudit();
});
