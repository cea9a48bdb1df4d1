import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { countBy, eventually, rush, useQiang } from '../support';
import * as steps from '../support/steps';
import { IS_BETWEEN_TRIES } from '../support/webhook-receiver';

const secret = `whsec_${randomBytes(24).toString('base64')}`;

/** A host's endpoint, built on the verifier that the host would use. */
const receiver = { mode: 'up', tries: [], accepted: new Map() };
const server = createServer(async (request, response) => {
  const event = new Webhook(secret).verify(await text(request), request.headers);
  receiver.tries.push({ header: request.headers['webhook-id'], event });
  if (receiver.mode === 'hanging') return;
  if (receiver.mode === 'up') receiver.accepted.set(event.id, event);
  response.writeHead(receiver.mode === 'up' ? 204 : 500).end();
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

const qiang = useQiang({
  hurried: true,
  roles: ['all', 'all'],
  env: () => ({ WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/hook`, WEBHOOK_SECRET: secret }),
});

/** Follows the feed from its present end. */
async function newReader() {
  const reader = {
    events: [],
    cursor: '',
    async read(limit = 500) {
      const { body } = await qiang.admin.get(
        `/v1/admin/events?limit=${limit}${reader.cursor && `&cursor=${reader.cursor}`}`,
      );
      reader.events.push(...body.items);
      reader.cursor = body.nextCursor;
      return body.items.length;
    },
    async catchUp() {
      while ((await reader.read()) > 0);
      return reader.events;
    },
  };
  await reader.catchUp();
  reader.events = [];
  return reader;
}

const buy = (sale) => steps.buy(qiang.user(), sale);

describe('the feed', () => {
  test('tells the life of an order and of a packet in order, with the admin views', async () => {
    const reader = await newReader();
    const { userId, orderId } = (await buy(await qiang.createSale())).body;
    await qiang.deposit(userId, 500);
    const paid = (await qiang.user(userId).post(`/v1/orders/${orderId}/pay`)).body;
    const refund = (await qiang.admin.post(`/v1/admin/orders/${orderId}/refunds`)).body;
    const packet = await qiang.sendPacket({ count: 1 });
    const claim = (await steps.claim(qiang.user(), packet)).body;

    expect(await reader.catchUp()).toMatchObject([
      { type: 'order.created', data: { id: orderId, status: 'awaiting_payment' } },
      { type: 'order.paid', data: paid },
      { type: 'refund.created', data: refund },
      { type: 'refund.completed', data: refund },
      { type: 'packet.claimed', data: claim },
      { type: 'packet.finished', data: { id: packet.id, luckiest: { userId: claim.userId, amount: 1000 } } },
    ]);
    for (const { id } of reader.events) expect(id).toMatch(/^[0-9a-z]{6,32}$/);
  });

  test('does not skip an event that commits after a later one', async () => {
    const reader = await newReader();
    const packet = await qiang.sendPacket();
    // The claim writes its event, and then waits to make its user's wallet, with the event not yet committed.
    const blocker = await qiang.pool.getConnection();
    await blocker.query('SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED');
    await blocker.beginTransaction();
    await blocker.query(`INSERT INTO wallets (userId, balance, entryCount) VALUES ('slow', 0, 0)`);
    const sale = await qiang.createSale({ strategy: 'database' });
    await qiang
      .user('slow')
      .post(`/v1/packets/${packet.id}/claims`, {}, { headers: { prefer: 'respond-async' } });
    await eventually(
      async () =>
        (await blocker.query('SELECT 1 FROM events WHERE payload LIKE ?', [`%${packet.id}%`]))[0].length > 0,
    );

    await buy(sale);
    expect((await reader.catchUp()).map(({ type }) => type)).toEqual(['order.created']);
    await blocker.rollback();
    blocker.release();
    await eventually(async () => (await reader.catchUp()).length === 2);
    expect(reader.events[1]).toMatchObject({ type: 'packet.claimed', data: { userId: 'slow' } });
  });

  test('gives a reader every event once during a rush, whatever its page size', async () => {
    const reader = await newReader();
    const packets = await rush(4, () => qiang.sendPacket({ count: 200 }));
    let rushing = true;
    const reading = (async () => {
      while (rushing) await reader.read(37);
    })();
    await rush(800, (index) => qiang.user().post(`/v1/packets/${packets[index % 4].id}/claims`));
    rushing = false;
    await reading;

    await eventually(async () => (await reader.catchUp()).length >= 804);
    expect(countBy(reader.events, ({ type }) => type)).toEqual({
      'packet.claimed': 800,
      'packet.finished': 4,
    });
    expect(new Set(reader.events.map(({ id }) => id)).size).toBe(804);
    expect(new Set(reader.events.map(({ data }) => data.userId ?? data.id)).size).toBe(804);
    await qiang.expectCleanAudit();
  });

  test('cuts a page of large events short, and skips none', async () => {
    const reader = await newReader();
    const recipients = Array.from({ length: 1_000 }, (_, index) => '🧧'.repeat(124) + (1_000 + index));
    const packets = await rush(9, () => qiang.sendCampaign({ recipients, strategy: 'database' }));
    for (const { id } of packets) await qiang.admin.post(`/v1/admin/packets/${id}/expire`);
    const expired = () => reader.events.filter(({ type }) => type === 'packet.expired');

    await reader.read();
    expect(expired()).toHaveLength(7);
    await reader.catchUp();
    expect(expired().map(({ data }) => data.id)).toEqual(packets.map(({ id }) => id));
  });
});

describe('webhooks', () => {
  const triesFor = (sale) => receiver.tries.filter(({ event }) => event.data.saleId === sale.id);

  async function expectEveryEventPushed(options?) {
    const all = await qiang.admin.list('/v1/admin/events');
    const wanted = all.filter(({ type }) => type !== 'packet.claimed');
    await eventually(
      () => expect(receiver.accepted).toEqual(new Map(wanted.map((event) => [event.id, event]))),
      options,
    );
    await eventually(
      async () => expect(await qiang.sql('SELECT * FROM webhook_deliveries')).toEqual([]),
      options,
    );
  }

  test('a receiver that was down gets every event, under the same id on each try', async () => {
    receiver.mode = 'failing';
    const sale = await qiang.createSale({ quantity: 20 });
    await rush(20, () => buy(sale));
    await eventually(() => triesFor(sale).length > 20);
    receiver.mode = 'up';

    await expectEveryEventPushed();
    expect(new Set(triesFor(sale).map(({ header }) => header)).size).toBe(20);
  });

  test('a receiver that hangs holds up no purchase, and jobs that Redis loses are made again', async () => {
    receiver.mode = 'hanging';
    const sale = await qiang.createSale({ quantity: 61 });
    await rush(60, () => buy(sale));
    await eventually(() => triesFor(sale).length >= 20);
    expect((await buy(sale)).status).toBe(201);

    await qiang.loseRedisKeys();
    receiver.mode = 'up';
    server.closeAllConnections();
    // Stands in for the half minute after which a delivery that nobody reported is due again.
    await qiang.sql('UPDATE webhook_deliveries SET dueAt = UTC_TIMESTAMP(3)');
    await expectEveryEventPushed({ timeoutMs: 60_000 });
  });

  test('a delivery is given up only after its last retry', async () => {
    receiver.mode = 'failing';
    const sale = await qiang.createSale();
    await buy(sale);
    await eventually(() => triesFor(sale).length > 0);
    const failAt = (failures, condition = 'TRUE') =>
      qiang.sql(`UPDATE webhook_deliveries SET failures = ?, dueAt = UTC_TIMESTAMP(3) WHERE ${condition}`, [
        failures,
      ]);
    const hoursAhead =
      'SELECT TIMESTAMPDIFF(HOUR, UTC_TIMESTAMP(), dueAt) AS hours FROM webhook_deliveries WHERE failures = 13';

    await eventually(async () => (await failAt(12, IS_BETWEEN_TRIES)).affectedRows === 1);
    await eventually(async () => expect((await qiang.sql(hoursAhead))[0].hours).toBeGreaterThanOrEqual(23));
    await failAt(13);
    await eventually(() => expect(qiang.logs).toContain('Gave up a webhook'));
    expect(qiang.logs).not.toContain(secret);
  });

  test.each([
    [{ WEBHOOK_SECRET: '' }, 'WEBHOOK_SECRET is required'],
    [{ WEBHOOK_EVENTS: 'order.made' }, 'WEBHOOK_EVENTS must list some of order.created'],
  ])('serve stops on %j', async (env, message) => {
    expect(await qiang.cli(['serve'], { PORT: '0', ...env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });
});
