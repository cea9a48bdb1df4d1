import { readFileSync } from 'node:fs';
import { eventually, useQiang } from '../support';
import { placesWith } from '../support/everywhere';
import { useWebhookReceiver } from '../support/webhook-receiver';
import { booksOf, pageOf, tokenOf } from './support';

const receiver = useWebhookReceiver();
const qiang = useQiang({ env: () => ({ ...receiver.env, REHEARSALS: 'on' }), hurried: true, audited: true });

const PATH = '/v1/admin/rehearsals';
const TERMS = { stock: 5, paymentWindowSeconds: 600, lifeSeconds: 600 };
/** A removal rests as long as it works. */
const SLOW = { timeoutMs: 60_000 };

let real, before;
beforeAll(async () => {
  const sale = await qiang.createSale();
  const buyer = qiang.user();
  const buy = () => buyer.post(`/v1/sales/${sale.id}/purchases`);
  real = { sale, buyer, orderId: await eventually(async () => (await buy()).body.orderId ?? false) };
  await eventually(() => receiver.tries.length > 0);
  before = await booksOf(qiang.admin);
});

/** The action log keeps who began and ended it. A note for the workers' audit goes at their next look. */
async function expectNoTraceOf(id) {
  await eventually(async () => (await qiang.sql('SELECT id FROM rehearsals')).length === 0, SLOW);
  const { tables } = await placesWith(qiang, id);
  expect(tables.filter((table) => table !== 'audit_backlog')).toEqual(['actions']);
  expect(await booksOf(qiang.admin)).toEqual(before);
  expect(receiver.tries.filter(({ event }) => event.data.saleId !== real.sale.id)).toEqual([]);
}

describe('a rehearsal that is under way', () => {
  let rehearsal, person, orderId;
  beforeAll(async () => {
    rehearsal = (await qiang.admin.post(PATH, { ...TERMS, roomRate: 10 })).body;
    person = qiang.withToken(tokenOf(rehearsal, 1));
    const join = () => person.post(`/v1/rooms/${rehearsal.id}/places`);
    const pass = await eventually(async () => (await join()).body.pass ?? false);
    const buy = () => person.post(`/v1/sales/${rehearsal.id}/purchases`, { pass });
    orderId = await eventually(async () => (await buy()).body.orderId ?? false);
  });

  it('is in no list, export, feed or audit', async () => {
    expect((await qiang.admin.get(`${PATH}/${rehearsal.id}/orders`)).body.items).toMatchObject([
      { id: orderId },
    ]);
    expect(await booksOf(qiang.admin)).toEqual(before);
  });

  it('is named by no route but the action log, whatever routes there are by now', async () => {
    const { paths } = JSON.parse(readFileSync('openapi.json', 'utf8'));
    const naming = [];
    for (const path of Object.keys(paths).filter((each) => paths[each].get && !each.includes('{'))) {
      const { text } = await qiang.admin.get(path);
      expect(text).not.toContain(rehearsal.key);
      if ([rehearsal.id, orderId, 'qiang-rehearsal'].some((each) => text.includes(each))) naming.push(path);
    }
    expect(naming.filter((path) => path !== '/v1/admin/actions')).toEqual([]);
  });

  it('does not exist for the public, for users or for the routes of operators', async () => {
    const { id } = rehearsal;
    const answers = await Promise.all([
      qiang.anonymous.get(`/v1/sales/${id}`),
      qiang.anonymous.get(`/v1/rooms/${id}`),
      real.buyer.post(`/v1/rooms/${id}/places`),
      real.buyer.post(`/v1/sales/${id}/purchases`),
      qiang.user(`rehearsal-${id}-1`).get(`/v1/orders/${orderId}`),
      qiang.admin.get(`/v1/admin/sales/${id}/report`),
      qiang.admin.get(`/v1/admin/exports/orders?saleId=${id}`),
      qiang.admin.patch(`/v1/admin/sales/${id}`, { price: 100 }),
      qiang.admin.post(`/v1/admin/orders/${orderId}/payments`, {
        provider: 'bank',
        reference: 'r',
        amount: 1,
      }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 404));
  });

  it("has tokens that are good for nothing but a person's own part in it", async () => {
    const answers = await Promise.all([
      person.post(`/v1/sales/${real.sale.id}/purchases`),
      person.post(`/v1/orders/${real.orderId}/cancel`),
      person.post(`/v1/orders/${orderId}/checkouts`, { provider: 'stripe' }),
      person.post('/v1/packets', { amount: 1, count: 1 }),
      person.get('/v1/wallet'),
    ]);
    expect(answers.map(({ body }) => body.code)).toEqual(answers.map(() => 'forbidden'));
    expect((await person.get(`${PATH}/${rehearsal.id}`)).status).toBe(401);

    const statusWith = async (token) => (await qiang.withToken(token).get(`/v1/orders/${orderId}`)).status;
    expect(await statusWith(tokenOf(rehearsal, 1))).toBe(200);
    expect(await statusWith(tokenOf(rehearsal, 2))).toBe(404);
    expect(await statusWith(tokenOf({ ...rehearsal, key: 'another' }, 1))).toBe(401);
    expect(await statusWith(tokenOf({ ...rehearsal, expiresAt: '2199-01-01' }, 1))).toBe(401);
    expect(await statusWith('rehearsal.nonsense')).toBe(401);
  });

  it('keeps another from beginning, and cannot be used to remove a real sale', async () => {
    const { code, detail } = (await qiang.admin.post(PATH, TERMS)).body;
    expect([code, detail]).toEqual(['invalid_state', expect.stringContaining(rehearsal.id)]);
    expect((await qiang.admin.delete(`${PATH}/${real.sale.id}`)).status).toBe(404);
  });

  it('is audited only by name, so that rows which are half removed alarm nobody', async () => {
    await qiang.sql('DELETE FROM holdings WHERE saleId = ?', [rehearsal.id]);
    expect((await qiang.admin.get(`/v1/admin/audit?saleId=${rehearsal.id}`)).body.ok).toBe(false);
    await qiang.expectCleanAudit();
  });

  it('is removed by the workers at its expiry, as after its command was killed', async () => {
    await qiang.sql(`UPDATE rehearsals SET expiresAt = '2020-01-01' WHERE id = ?`, [rehearsal.id]);
    expect((await qiang.admin.get(`${PATH}/${rehearsal.id}`)).status).toBe(404);
    await expectNoTraceOf(rehearsal.id);
  });
});

it('answers a request that comes in the middle of a removal with 404, and fails no batch', async () => {
  const rehearsal = (await qiang.admin.post(PATH, { ...TERMS, roomRate: 10 })).body;
  const join = (person) =>
    qiang.withToken(tokenOf(rehearsal, person)).post(`/v1/rooms/${rehearsal.id}/places`);
  expect((await join(1)).status).toBe(201);
  await qiang.sql('DELETE FROM sales WHERE id = ?', [rehearsal.id]);
  expect((await join(2)).status).toBe(404);
  await qiang.admin.delete(`${PATH}/${rehearsal.id}`);
  await expectNoTraceOf(rehearsal.id);
});

describe('qiang rehearse', () => {
  it('runs a whole sale, checks the books, writes a page and leaves nothing', async () => {
    const flags = '--crowd 120 --stock 40 --seconds 1 --pay-within 2 --no-room'.split(' ');
    const run = await qiang.cli(['rehearse', qiang.url, ...flags], { JWT_SECRET: undefined });
    const { html } = pageOf(run);
    // Whether it held depends on the machine.
    expect([0, 2]).toContain(run.code);
    expect(html).toContain('Every answer agrees with the books');
    expect(html).toMatch(/\d+ got an order/);
    expect(html).toMatch(/API and worker on .+, pid \d+/);
    expect(html).not.toMatch(/<script|src=|href=|url\(/);
    expect(html + run.stdout).not.toContain(qiang.env.ADMIN_TOKEN);
    const [{ target }] = await qiang.sql(
      `SELECT target FROM actions WHERE method = 'DELETE' ORDER BY id DESC`,
    );
    await expectNoTraceOf(String(target));
  });

  it('is refused by a deployment that has not turned rehearsals on', async () => {
    const api = await qiang.spawn('api', { REHEARSALS: undefined });
    expect(await qiang.cli(['rehearse', api.url])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Start every API process and worker with REHEARSALS=on'),
    });
    await api.kill();
  });
});
