import { readFileSync } from 'node:fs';
import { unique, useQiang } from '../support';

const QUEUES = '/console/queues/api/queues';

const qiang = useQiang({ env: { CURRENCY: 'JPY' } });

async function pass() {
  const { headers } = await qiang.admin.get('/v1/admin/queues/pass');
  expect(headers['set-cookie']).toEqual([
    expect.stringMatching(/Path=\/console\/queues;.*HttpOnly; SameSite=Strict/),
  ]);
  return { cookie: headers['set-cookie'][0].split(';')[0] };
}

describe('the console under qiang serve', () => {
  it("is served with the deployment's currency, a strict policy and its own libraries", async () => {
    const { text, headers } = await qiang.anonymous.get('/console/');
    expect(text).toContain('data-currency="JPY" data-decimals="0"');
    expect(headers['content-security-policy']).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toContain('unsafe');
    const files = [...text.matchAll(/"(?:\.\/)?([\w/]+\.(?:js|css|svg))"/g)].map(([, path]) => path);
    expect(files).toEqual(expect.arrayContaining(['assets/app.js', 'assets/app.css']));
    for (const file of files)
      expect([file, (await qiang.anonymous.get(`/console/${file}`)).status]).toEqual([file, 200]);
  });

  it.each([
    ['GET', '/demo/'],
    ['GET', '/demo/assets/app.js'],
    ['GET', '/console/assets/demo/app.js'],
    ['POST', '/demo/api/visitors'],
    ['POST', '/demo/api/packets'],
    ['POST', '/demo/api/sales'],
  ])('has no demo: %s %s', async (method, path) => {
    expect(await qiang.admin.send(method, path)).toMatchObject({ status: 404, body: { code: 'not_found' } });
  });
});

describe('the elements', () => {
  it('are served to any origin, in at most 60 KB gzipped', async () => {
    const response = await fetch(`${qiang.url}/elements.js`, {
      headers: { origin: 'https://other.example', 'accept-encoding': 'gzip' },
    });
    const headers = Object.fromEntries(response.headers);
    expect(headers).toMatchObject({
      'access-control-allow-origin': '*',
      'content-encoding': 'gzip',
      'content-type': expect.stringContaining('javascript'),
    });
    expect(Number(headers['content-length'])).toBeLessThanOrEqual(60_000);
    expect(await response.text()).toBe(readFileSync('dist/web/elements/elements.mjs', 'utf8'));
  });

  it('are told the currency and the time with no token', async () => {
    const { body } = await qiang.anonymous.get('/v1/info');
    expect(body).toEqual({ currency: 'JPY', decimals: 0, serverTime: expect.any(String) });
    expect(Math.abs(Date.parse(body.serverTime) - Date.now())).toBeLessThan(60_000);
  });
});

describe('Bull Board', () => {
  it('needs a pass, which only an admin token gets', async () => {
    const forged = { cookie: `qiang_queues=${qiang.user().token}` };
    const answers = await Promise.all([
      qiang.anonymous.get('/console/queues/'),
      qiang.anonymous.get(QUEUES),
      qiang.anonymous.get(QUEUES, { headers: forged }),
      qiang.user().get('/v1/admin/queues/pass'),
    ]);
    expect(answers.map(({ body }) => body.code)).toEqual(Array(4).fill('unauthenticated'));

    const { body } = await qiang.anonymous.get(QUEUES, { headers: await pass() });
    expect(body.queues.map(({ name }) => name).sort()).toEqual(['drain', 'providers', 'webhooks']);
  });

  it('changes nothing, and its pass opens nothing else', async () => {
    const headers = await pass();
    expect(await qiang.admin.put(`${QUEUES}/drain/pause`, {}, { headers })).toMatchObject({ status: 403 });
    expect(await qiang.anonymous.get('/v1/admin/sales', { headers })).toMatchObject({ status: 401 });
  });

  it('voids its passes when the admin tokens change', async () => {
    const headers = await pass();
    const via = await qiang.spawn('api', { ADMIN_TOKEN: unique('another-token-that-is-long-enough') });
    expect(await qiang.anonymous.get(QUEUES, { headers, via })).toMatchObject({ status: 401 });
    await via.kill();
  });
});
