import { eventually, inSeconds, rush, tally, unique, useQiang } from '../support';
import { stepsOf } from '../support/steps';

const token = (word) => word.padEnd(32, 'x');
const OLD_STYLE = token('looks:like-a-named-token');

const qiang = useQiang({
  env: {
    ADMIN_TOKEN: `${token('plain')}, ${OLD_STYLE}`,
    OPERATOR_TOKENS: `alice:${token('alice:secret')},小王:${token('wang')}`,
    READ_ONLY_TOKENS: `finance:${token('finance')}`,
  },
});
const alice = qiang.withToken(token('alice:secret'));
const finance = qiang.withToken(token('finance'));

const actionsOn = (target) => qiang.admin.list(`/v1/admin/actions?target=${encodeURIComponent(target)}`);

/** Every admin route that changes something, from the API's own description, with made-up ids. */
async function changingRoutes() {
  const { paths } = (await qiang.anonymous.get('/openapi.json')).body;
  const routes = Object.entries(paths)
    .filter(([path]) => path.startsWith('/v1/admin/'))
    .flatMap(([path, operations]) => Object.keys(operations).map((method) => [method.toUpperCase(), path]))
    .filter(([method]) => method !== 'GET');
  expect(routes.length).toBeGreaterThan(15);
  return routes.map(([method, path]) => ({
    method,
    route: path.replace(/{(\w+)}/g, ':$1'),
    path: path.replace(/{\w+}/g, 'nosuchid'),
  }));
}

describe('admin tokens', () => {
  it.each([
    [token('plain'), { name: 'admin', readOnly: false, roles: ['admin'] }],
    [OLD_STYLE, { name: 'admin', readOnly: false, roles: ['admin'] }],
    [token('alice:secret'), { name: 'alice', readOnly: false, roles: ['admin'] }],
    [token('wang'), { name: '小王', readOnly: false, roles: ['admin'] }],
    [token('finance'), { name: 'finance', readOnly: true, roles: ['admin'] }],
  ])('knows whose %s is', async (sent, operator) => {
    expect((await qiang.withToken(sent).get('/v1/admin/me')).body).toEqual(operator);
  });

  it('does not take a name, or a name with its token, for the token', async () => {
    for (const sent of ['finance', `finance:${token('finance')}`])
      expect((await qiang.withToken(sent).get('/v1/admin/me')).status).toBe(401);
  });

  it('lets a read-only token read, and refuses it every change', async () => {
    for (const path of ['/metrics', '/v1/admin/sales', '/v1/admin/actions', '/v1/admin/exports/ledger'])
      expect((await finance.get(path)).status).toBe(200);
    const routes = await changingRoutes();
    const answers = await Promise.all(routes.map(({ method, path }) => finance.send(method, path)));
    expect(tally(answers)).toEqual({ forbidden: routes.length });
  });

  it.each([
    ['OPERATOR_TOKENS', token('nameless'), /OPERATOR_TOKENS must be name:token pairs/],
    ['READ_ONLY_TOKENS', `bob:${token('plain')}`, /"admin" and "bob" have the same token/],
  ])('does not start with a bad %s, and keeps the token out of the message', async (name, value, message) => {
    const { code, stderr } = await qiang.cli(['serve'], { [name]: value, PORT: '0' });
    expect(code).toBe(1);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('xxxx');
  });
});

describe('the action log', () => {
  const settledActionsOn = (target) =>
    eventually(async () => {
      const actions = await actionsOn(target);
      return actions.every(({ status }) => status !== null) && actions;
    });

  it('tells who did what to a sale, and how it was answered', async () => {
    const body = { sku: 'pot', title: 'Pot', price: 5, endsAt: inSeconds(600), releases: [{ quantity: 1 }] };
    const { id } = (await alice.post('/v1/admin/sales', body)).body;
    await qiang.admin.post(`/v1/admin/sales/${id}/removals`, { quantity: 2 });
    await alice.get(`/v1/admin/sales/${id}`);
    await qiang.user().post(`/v1/sales/${id}/purchases`);

    await eventually(async () =>
      expect(await actionsOn(id)).toMatchObject([
        { operator: 'admin', route: '/v1/admin/sales/:id/removals', status: 409, code: 'insufficient_stock' },
        { operator: 'alice', method: 'POST', route: '/v1/admin/sales', body, status: 201, code: null },
      ]),
    );
  });

  it('covers every admin route that changes something', async () => {
    const routes = await changingRoutes();
    for (const { method, path } of routes) await qiang.withToken(token('wang')).send(method, path);
    const actions = await qiang.admin.list(`/v1/admin/actions?operator=${encodeURIComponent('小王')}`);
    const names = (items) => items.map(({ method, route }) => `${method} ${route}`).sort();
    expect(names(actions)).toEqual(names(routes));
  });

  it('keeps one complete record for each of many changes at once', async () => {
    const userId = unique('用户');
    await rush(60, (index) => qiang.deposit(userId, index + 1), { concurrency: 20 });
    const actions = await settledActionsOn(userId);
    expect(new Set(actions.map(({ body }) => body.amount)).size).toBe(60);
    expect(tally(actions)).toEqual({ 201: 60 });
  });

  /** A record may be completed after its answer. */
  const latestActions = (limit) =>
    eventually(async () => {
      const { items } = (await alice.get(`/v1/admin/actions?limit=${limit}`)).body;
      return items.every(({ status }) => status !== null) && items;
    });

  const repeatsOn = async (target) => (await settledActionsOn(target)).map(({ repeat }) => repeat).reverse();

  it('tells a retry of what was created from a second one', async () => {
    const userId = unique('user');
    for (const key of [userId, userId, `${userId}-2`])
      await alice.post(`/v1/admin/wallets/${userId}/deposits`, { amount: 5 }, { key });
    expect(await repeatsOn(userId)).toEqual([false, true, false]);
  });

  it('tells a request that changed nothing from one that changed it back', async () => {
    const { id: promotionId, sales } = await qiang.createPromotion({ sizes: 1 });
    const path = `/v1/admin/sales/${sales[0].id}`;
    for (const step of ['pause', 'pause', 'resume', 'pause'])
      await alice.post(`${path}/${step}`, {}, { key: step === 'pause' ? 'same' : null });
    await qiang.admin.post(`${path}/pause`);
    for (const perUserLimit of [2, 2, 3]) await alice.patch(path, { perUserLimit });
    await alice.patch(`/v1/admin/promotions/${promotionId}`, { perUserLimit: 4 });
    await alice.patch(path, { perUserLimit: 3 });
    expect(await repeatsOn(sales[0].id)).toEqual([
      false,
      true,
      false,
      false,
      true,
      false,
      true,
      false,
      false,
    ]);
  });

  it('knows a retry by its key where the log cannot compare the requests', async () => {
    const [userId, operator] = [unique('bot'), qiang.withToken(OLD_STYLE)];
    for (const key of [userId, userId, null])
      await operator.post('/v1/admin/blocklist', { userIds: [userId] }, { key });
    expect((await latestActions(3)).map(({ repeat }) => repeat)).toEqual([false, true, false]);
  });

  it('counts a request with a used key as a change if what it did was undone meanwhile', async () => {
    const userId = unique('bot');
    const { id, sales } = await qiang.createPromotion({ sizes: 1 });
    const ask = async () => {
      await alice.post('/v1/admin/blocklist', { userIds: [userId] }, { key: userId });
      await alice.patch(`/v1/admin/sales/${sales[0].id}`, { delivery: null }, { key: userId });
    };
    await ask();
    await alice.delete(`/v1/admin/blocklist/${userId}`);
    await alice.patch(`/v1/admin/promotions/${id}`, {
      delivery: { options: [{ code: 'post', title: 'Post', fee: 0 }] },
    });
    await ask();
    expect(await latestActions(2)).toMatchObject([
      { status: 200, repeat: false },
      { status: 200, repeat: false },
    ]);
  });

  it('tells an import that found its sales from the one that made them, and from a dry run', async () => {
    const sheet = `sku,title,price,quantity,startsAt,endsAt\n${unique('cup')},Cup,5.00,3,2099-01-01 10:00,2099-01-02 10:00`;
    for (const dryRun of [true, false, false])
      await alice.post(`/v1/admin/sales/imports?timeZone=UTC&dryRun=${dryRun}`, sheet);
    expect((await latestActions(3)).map(({ status, repeat }) => [status, repeat])).toEqual([
      [200, true],
      [201, false],
      [200, false],
    ]);
  });

  it('tells what a change of a delivery set, and keeps the address out', async () => {
    const sale = await qiang.createSale({ delivery: { options: [{ code: 'post', title: 'Post', fee: 0 }] } });
    const { id } = await stepsOf(qiang).placeOrder(sale);
    const path = `/v1/admin/orders/${id}/delivery`;
    const address = { name: 'Li', phone: '555', city: 'Secretville', country: 'CN' };
    for (const line1 of ['1 Road', '1 Road', '2 Road'])
      await alice.put(path, { option: 'post', address: { ...address, line1 } }, { key: 'same' });
    await alice.put(path, { city: address.city });
    const body = { option: 'post', address: '[hidden]' };
    expect((await settledActionsOn(id)).reverse()).toMatchObject([
      ...[false, true, false].map((repeat) => ({ status: 200, body, repeat })),
      { status: 400, body: { city: '[hidden]' } },
    ]);
    expect(JSON.stringify(await qiang.sql('SELECT * FROM actions'))).not.toMatch(/Secretville|Road/);
  });

  it('holds no passphrase or token', async () => {
    const { id } = await qiang.sendCampaign({ passphrase: 'open sesame' });
    await eventually(async () =>
      expect(await actionsOn(id)).toMatchObject([{ body: { passphrase: '[hidden]' } }]),
    );
    const userId = unique('user');
    await alice.post(`/v1/admin/wallets/${userId}/deposits`, JSON.stringify('{"passphrase":"open sesame"}'));
    expect((await settledActionsOn(userId)).map(({ body }) => body)).toEqual([{ length: 28 }]);
    expect(JSON.stringify(await qiang.sql('SELECT * FROM actions'))).not.toMatch(/sesame|xxxx/);
  });

  it('records a body of any depth or size that its route takes in a few kilobytes', async () => {
    const saleId = 'largebodies';
    const wide = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [index, '长'.repeat(130)]));
    for (const body of ['['.repeat(100) + ']'.repeat(100), wide, '{"title":"\\ud800\\u0000"}'])
      expect((await alice.patch(`/v1/admin/sales/${saleId}`, body)).status).toBe(400);
    const actions = await settledActionsOn(saleId);
    expect(tally(actions)).toEqual({ 400: 3 });
    for (const { body } of actions) expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(8_192);
  });

  async function whileRefusing(statement, act) {
    await qiang.sqlOnEach(
      `CREATE TRIGGER broken BEFORE ${statement} ON actions FOR EACH ROW SIGNAL SQLSTATE 'HY000'`,
    );
    return act().finally(() => qiang.sqlOnEach('DROP TRIGGER broken'));
  }

  it('makes no change that it cannot record', async () => {
    const userId = unique('user');
    const deposit = () => alice.post(`/v1/admin/wallets/${userId}/deposits`, { amount: 5 });
    expect((await whileRefusing('INSERT', deposit)).body.code).toBe('try_again');
    expect(await qiang.balance(userId)).toBe(0);
  });

  it('answers a change that was made as made, even if its record cannot be completed', async () => {
    const userId = unique('user');
    await whileRefusing('UPDATE', () => qiang.deposit(userId, 5));
    expect(await qiang.balance(userId)).toBe(5);
    expect(await actionsOn(userId)).toMatchObject([{ body: { amount: 5 } }]);
  });
});
