import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually, outcomeOf, rush, tally, useQiang } from '../support';

const IN_FLIGHT = 30;
/** Each SIGUSR2 switches a load on or off that makes every turn of the event loop slow. */
const SLOW_TURNS = `data:text/javascript,let slow = false;
  process.on('SIGUSR2', () => (slow = !slow));
  setInterval(() => slow && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200), 10).unref();`;

const qiang = useQiang({ roles: [], env: { MYSQL_POOL_SIZE: '8' } });
let small;
let sensitive;
beforeAll(async () => {
  [small, sensitive] = await Promise.all([
    qiang.spawn('all', { OVERLOAD_REQUESTS: String(IN_FLIGHT) }),
    qiang.spawn(
      'api',
      { OVERLOAD_DELAY_MS: '50', REQUEST_TIMEOUT_SECONDS: '2', KEEP_ALIVE_SECONDS: '2' },
      { nodeArgs: ['--import', SLOW_TURNS] },
    ),
  ]);
});

function send(via, request) {
  const socket = connect(Number(new URL(via.url).port), '127.0.0.1');
  socket.write(request);
  return socket;
}

const head = (line, ...headers) => [`${line} HTTP/1.1`, 'Host: qiang', ...headers, '', ''].join('\r\n');
const bearer = () => `Authorization: Bearer ${qiang.user().token}`;

/** With no token the answer is 401, unless the request is shed before its token is looked at. */
const knock = (via) => qiang.anonymous.get('/v1/wallet', { via });
const untilShedding = (via) =>
  eventually(async () => {
    const response = await knock(via);
    expect(response).toMatchObject({
      status: 503,
      headers: { 'retry-after': '1' },
      body: { code: 'try_again' },
    });
  });
const untilServing = (via) => eventually(async () => (await knock(via)).status === 401);

async function expectOperationsToAnswer(via) {
  const paths = ['/health/live', '/health/ready', '/metrics'];
  expect(tally(await rush(3, (index) => qiang.admin.get(paths[index], { via })))).toEqual({ 200: 3 });
}

const whileWalletsAreLocked = (act) => qiang.whileTablesAreLocked(['wallets'], act);

describe('with too many requests in flight', () => {
  const readWallet = () => qiang.user().get('/v1/wallet', { via: small });

  test('users are shed, and an operator still gets a MySQL connection to pause a sale', async () => {
    const sale = await qiang.createSale();
    let flood;
    await whileWalletsAreLocked(async () => {
      flood = rush(IN_FLIGHT + 20, readWallet);
      await untilShedding(small);
      const paused = await qiang.admin.post(`/v1/admin/sales/${sale.id}/pause`, {}, { via: small });
      expect(paused).toMatchObject({ status: 200, body: { status: 'paused' } });
      await expectOperationsToAnswer(small);
    });
    expect(tally(await flood)).toEqual({ 200: IN_FLIGHT, try_again: 20 });
  });

  test('a flood of lists has no purchase shed', async () => {
    const sale = await qiang.createSale();
    const stuck = `SELECT 1 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND STATE LIKE '%metadata lock'
      AND INFO LIKE '%Win_id%'`;
    const rain = await qiang.createRain();
    let socket;
    await qiang.whileTablesAreLocked(['rain_wins'], async () => {
      socket = send(small, head(`GET /v1/rains/${rain.id}/wins`, bearer()).repeat(2 * IN_FLIGHT));
      await eventually(async () => (await qiang.sqlOnEach(stuck)).length > 0);
      const purchase = await qiang.user().post(`/v1/sales/${sale.id}/purchases`, {}, { via: small });
      expect([201, 202]).toContain(purchase.status);
    });
    socket.destroy();
  });

  test('clients that hang up give their places back', async () => {
    await whileWalletsAreLocked(async () => {
      const socket = send(small, head('GET /v1/wallet', bearer()).repeat(IN_FLIGHT));
      await untilShedding(small);
      socket.destroy();
    });
    await eventually(async () =>
      expect(tally(await rush(IN_FLIGHT, readWallet))).toEqual({ 200: IN_FLIGHT }),
    );
  });

  test('clients that are slow to send hold no place', async () => {
    const unfinished = head(
      'POST /v1/packets',
      bearer(),
      'Content-Type: application/json',
      'Content-Length: 9',
      'Expect: 100-continue',
    );
    const sockets = Array.from({ length: 2 * IN_FLIGHT }, () => send(small, unfinished));
    await Promise.all(sockets.map((socket) => once(socket, 'data')));
    expect(outcomeOf(await readWallet())).toBe(200);
    for (const socket of sockets) socket.destroy();
  });
});

test('users are shed while the event loop lags, and operators are not', async () => {
  process.kill(sensitive.pid, 'SIGUSR2');
  await untilShedding(sensitive);
  await expectOperationsToAnswer(sensitive);
  process.kill(sensitive.pid, 'SIGUSR2');
  await untilServing(sensitive);
});

test('slow and idle clients are disconnected', async () => {
  const answerTo = async (request) => (await text(send(sensitive, request))).slice(0, 12);
  const answers = await Promise.all([
    answerTo(''),
    answerTo('GET /health/live HTTP/1.1\r\nHost: qi'),
    answerTo(
      head('POST /v1/admin/sales', `Authorization: Bearer ${qiang.admin.token}`, 'Content-Length: 9') + '{',
    ),
    answerTo(head('GET /health/live')),
  ]);
  expect(answers).toEqual(['HTTP/1.1 408', 'HTTP/1.1 408', 'HTTP/1.1 408', 'HTTP/1.1 200']);
});

describe('serve --processes', () => {
  const childrenOf = ({ pid }) =>
    execFileSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' })
      .trim()
      .split('\n')
      .map(Number);

  test('shares a port, replaces a dead child, and answers what it has begun before it stops', async () => {
    const primary = await qiang.spawn('api', {}, { args: ['--processes', '2'] });
    const liveness = async () =>
      (await text(send(primary, head('GET /health/live', 'Connection: close')))).slice(0, 12);
    const [first, second] = childrenOf(primary);
    expect(new Set(await rush(500, liveness, { concurrency: 500 }))).toEqual(new Set(['HTTP/1.1 200']));

    process.kill(first, 'SIGKILL');
    await eventually(() => childrenOf(primary).filter((pid) => pid !== first).length === 2);
    // With the second frozen, only the new child can answer.
    process.kill(second, 'SIGSTOP');
    expect(await liveness()).toBe('HTTP/1.1 200');
    process.kill(second, 'SIGCONT');

    const children = childrenOf(primary);
    // The request waits for its body, since a wait in MySQL would time out before a slow child has stopped.
    const body = JSON.stringify({ amount: 1, count: 1 });
    const headers = [
      bearer(),
      'Idempotency-Key: k',
      `Content-Length: ${body.length}`,
      'Expect: 100-continue',
    ];
    const socket = send(primary, head('POST /v1/packets', ...headers));
    await once(socket, 'data');
    const answer = text(socket);
    const exit = primary.stop();
    await eventually(() => childrenOf(primary).length === 1);
    socket.write(body);
    expect(await answer).toMatch(/^HTTP\/1.1 409 .*insufficient_funds/s);
    expect(await exit).toBe(0);
    for (const pid of children) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
    expect(primary.logs.match(/"msg":"listening"/g)).toHaveLength(1);
  });

  test('fails at once on a bad setting, and if its children cannot start', async () => {
    const serve = (env) => qiang.cli(['serve', '--processes', '2'], env);
    const [badSetting, portTaken] = await Promise.all([
      serve({ RATE_LIMIT_USER: '20' }),
      serve({ PORT: new URL(small.url).port }),
    ]);
    expect(badSetting).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Bad settings:\n {2}RATE_LIMIT_USER must be .*\n$/),
    });
    expect(portTaken).toMatchObject({ code: 1, stderr: expect.stringContaining('EADDRINUSE') });
  });
});
