import { eventually, inSeconds, unique, useQiang } from '../support';
import { EXPECTED_ROLES, OPEN_ROUTES } from './expected-roles';

const ADMIN = '/v1/admin/';
const token = (name) => name.padEnd(32, 'x');
const tokens = (...names) => names.map((name) => `${name}:${token(name)}`).join();

const OPERATORS = [
  { name: 'ann', readOnly: false, roles: ['merchandiser'] },
  { name: 'sue', readOnly: false, roles: ['support'] },
  { name: 'fay', readOnly: false, roles: ['finance'] },
  { name: 'bo', readOnly: false, roles: ['support', 'finance'] },
  { name: 'root', readOnly: false, roles: ['admin'] },
  { name: 'books', readOnly: true, roles: ['finance'] },
  { name: 'auditor', readOnly: true, roles: ['admin'] },
];

const qiang = useQiang({
  env: {
    OPERATOR_TOKENS: tokens('ann', 'sue', 'fay', 'bo', 'root'),
    READ_ONLY_TOKENS: tokens('books', 'auditor'),
    OPERATOR_ROLES: 'ann:merchandiser, sue:support, fay:finance, bo:finance+support, books:finance',
    NODE_OPTIONS: `--require ${JSON.stringify(require.resolve('./route-probe'))}`,
  },
});
const as = (name) => qiang.withToken(token(name));
const [ann, sue, fay] = ['ann', 'sue', 'fay'].map(as);

const ROUTES = [
  ...Object.entries(EXPECTED_ROLES).map(([route, roles]) => [route.replace(' ', ` ${ADMIN}`), roles]),
  ['GET /metrics', []],
];
const servedRoutes = async () =>
  (await qiang.anonymous.get('/probe')).body.filter((route) => !route.startsWith('HEAD '));

/** The routes that do not answer the caller with `status`. No id exists, so none of them changes anything of worth. */
async function passing(caller, routes, status) {
  const passed = [];
  for (const route of routes) {
    const [method, path] = route.split(' ');
    const answer = await caller.send(method, path.replace(/:\w+/g, 'nosuchid'));
    if (answer.status === status) continue;
    expect([route, answer.status]).not.toEqual([route, 401]);
    passed.push(route);
  }
  return passed;
}

describe('every admin route', () => {
  it('is in the table of expected roles', async () => {
    const served = (await servedRoutes()).filter((route) => / \/(v1\/admin|metrics)/.test(route));
    expect(served.sort()).toEqual(ROUTES.map(([route]) => route).sort());
  });

  it.each(OPERATORS)('is open to $name, who is $roles, only as the table says', async (operator) => {
    const { name, roles, readOnly } = operator;
    expect((await as(name).get(`${ADMIN}me`)).body).toEqual(operator);
    const allowed = ROUTES.filter(([, needed]) => roles.some((role) => [...needed, 'admin'].includes(role)))
      .map(([route]) => route)
      .filter((route) => !readOnly || route.startsWith('GET '));
    expect(
      await passing(
        as(name),
        ROUTES.map(([route]) => route),
        403,
      ),
    ).toEqual(allowed);
  });

  it("is closed to a user's token and to none", async () => {
    for (const caller of [qiang.user(), qiang.anonymous])
      expect(
        await passing(
          caller,
          ROUTES.map(([route]) => route),
          401,
        ),
      ).toEqual([]);
  });

  it('has its roles in OpenAPI', async () => {
    const { paths } = (await qiang.anonymous.get('/openapi.json')).body;
    for (const [route, roles] of ROUTES) {
      const [method, path] = route.split(' ');
      const operation = paths[path.replace(/:(\w+)/g, '{$1}')][method.toLowerCase()];
      expect([route, operation['x-roles']]).toEqual([route, ['admin', ...roles]]);
      expect([route, '403' in operation.responses]).toEqual([route, roles.length < 3]);
    }
  });
});

it("opens only the listed routes to anyone, and no user's route to an operator", async () => {
  const routes = (await servedRoutes()).filter((route) => / \/v1\/(?!admin)/.test(route));
  for (const caller of [qiang.anonymous, qiang.admin])
    expect((await passing(caller, routes, 401)).sort()).toEqual(OPEN_ROUTES);
});

it('opens the queues to no token without a pass', async () => {
  const routes = (await servedRoutes()).filter((route) => route.includes(' /console/queues'));
  expect(routes.length).toBeGreaterThan(5);
  expect(await passing(ann, routes, 401)).toEqual([]);
});

it('does not start with a route that does not say who may call it, or with an open admin route', async () => {
  const routes = [
    ['/forgotten', {}],
    [`${ADMIN}open`, { callers: 'anyone' }],
  ];
  const { code, stderr } = await qiang.cli(['serve'], { EXTRA_ROUTES: JSON.stringify(routes), PORT: '0' });
  expect(code).toBe(1);
  expect(stderr).toContain('POST /forgotten does not say who may call it');
  expect(stderr).toContain('POST /v1/admin/open is an admin route, so it must be for operators');
});

describe('a refusal', () => {
  const refusal = (detail) => ({ status: 403, body: { code: 'forbidden', detail } });

  it('names the role that is needed, before the body is read', async () => {
    expect(await ann.post(`${ADMIN}orders/nosuchid/refunds`, '{')).toMatchObject(
      refusal('This needs the role support or finance, and the token has merchandiser.'),
    );
    expect(await as('bo').get(`${ADMIN}actions?limit=none`)).toMatchObject(
      refusal('This needs the role admin, and the token has support and finance.'),
    );
  });

  it("comes before a key's stored answer", async () => {
    const userId = unique('li');
    const deposit = (caller) =>
      caller.post(`${ADMIN}wallets/${userId}/deposits`, { amount: 5 }, { key: userId });
    expect((await deposit(sue)).status).toBe(403);
    expect((await deposit(fay)).status).toBe(201);
    expect((await deposit(sue)).status).toBe(403);
    expect((await deposit(fay)).status).toBe(200);
    expect(await qiang.balance(userId)).toBe(5);
  });

  it('holds for HEAD, and for other spellings of a path', async () => {
    expect((await ann.send('HEAD', `${ADMIN}orders`)).status).toBe(403);
    expect((await ann.get('/v1/%61dmin/%6frders')).status).toBe(403);
  });
});

it('shows a merchandiser no user in anything that they can read', async () => {
  const buyer = qiang.user(unique('buyer'));
  const promotion = await qiang.createPromotion();
  const raffle = await qiang.createSale({ raffle: { closesAt: inSeconds(1800) } });
  const { roomId } = await qiang.createSale({ waitingRoom: { rate: 10 } });
  const [sale] = promotion.sales;
  await buyer.post(`/v1/sales/${sale.id}/purchases`);
  await buyer.post(`/v1/sales/${raffle.id}/tickets`);
  await buyer.post(`/v1/rooms/${roomId}/places`);
  for (const path of [`orders?saleId=${sale.id}`, `sales/${raffle.id}/tickets`, `rooms/${roomId}/places`])
    await eventually(async () => (await sue.get(ADMIN + path)).text.includes(buyer.id));

  const reads = ROUTES.filter(([route, roles]) => route.startsWith('GET ') && roles.includes('merchandiser'));
  for (const [route] of reads) {
    const paths = [sale.id, raffle.id, promotion.id, roomId].map((id) => route.slice(4).replace(':id', id));
    const answers = await Promise.all(paths.map((path) => ann.get(path)));
    expect([route, answers.some(({ status }) => status === 200)]).toEqual([route, true]);
    for (const { text } of answers) expect(text).not.toContain(buyer.id);
  }
});

it('voids a pass to the queues when its token is narrowed', async () => {
  const [cookie] = (await as('root').get(`${ADMIN}queues/pass`)).headers['set-cookie'][0].split(';');
  const narrowed = await qiang.spawn('api', { OPERATOR_ROLES: 'root:merchandiser' });
  const [first] = qiang.processes;
  const open = (via) => qiang.anonymous.get('/console/queues/api/queues', { headers: { cookie }, via });
  const statuses = [(await open(first)).status, (await open(narrowed)).status];
  await narrowed.stop();
  expect(statuses).toEqual([200, 401]);
});
