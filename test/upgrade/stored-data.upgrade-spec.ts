import { StripeStandIn } from '../servers';
import { DrandStandIn } from '../servers/drand';
import { eventually, outcomeOf, sum, useQiang } from '../support';
import { HostName } from '../support/host-name';
import { polledToEnd, refused, stepsOf } from '../support/steps';
import { buy, claim, decided, verdictOf } from '../support/tries';
import { ours, releases } from './build';
import { History, PASSPHRASE } from './history';
import { itContinuesLaterFeatures } from './later-features';
import { LaterHistory } from './later-history';
import { useReceiver } from './receiver';
import { comparable, lasting, recordReads, withQuery } from './recording';

const FEED = '/v1/admin/events';
/** They tell of the running processes and their code, and not of what is stored. */
const LIVE_ROUTES = ['/metrics', '/v1/admin/webhooks', '/v1/admin/providers', '/v1/admin/audit/rules'];
/** Only Vitess fills the first, and only a purge of days-old rows the second. A worker may have emptied the third. */
const MAY_BE_EMPTY = ['payment_references', 'purged_moves', 'audit_backlog'];

// The tests are the stages of one upgrade, and run in this order.
describe.each(releases)('what $name stored', (release) => {
  const receiver = useReceiver(release, { up: false });
  const [stripe, drand] = [new StripeStandIn(), new DrandStandIn()];
  const redisLink = new HostName();
  beforeAll(() => Promise.all([stripe.start(), drand.start()]));
  afterAll(() => Promise.all([stripe.stop(), drand.stop(), redisLink.stop()]));
  const env = () => ({
    ...receiver.env(),
    ...stripe.env,
    PUBLIC_URL: 'https://qiang.example',
    DRAND_URL: drand.url,
  });
  const qiang = useQiang({ roles: [], migrate: false, env });
  const steps = stepsOf(qiang);
  const hasLaterFeatures = '/v1/admin/promotions' in release.openapi.paths;
  const history = hasLaterFeatures ? new LaterHistory(qiang, stripe) : new History(qiang);
  const recorded = {};

  const repeat = ({ client, path, body, key }) => client.post(path, body, { key });
  const tables = async () =>
    (
      await qiang.sql(
        'SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE() ORDER BY 1',
      )
    ).map(({ name }) => name);

  /** The release's routes of this method that have `parameter`, and that none of the requests went to. */
  const routesMissedBy = (requests, method, parameter?) =>
    Object.entries(release.openapi.paths)
      .filter(([, { [method]: operation }]) =>
        parameter ? operation?.parameters.some(({ name }) => name === parameter) : operation,
      )
      .map(([route]) => route)
      .filter(
        (route) =>
          !requests.some(({ path }) => new RegExp(`^${route.replace(/{\w+}/g, '[^/?]+')}(\\?|$)`).test(path)),
      );

  /** It has a drand chain, and a way to Redis that can be cut. Only requests that name it reach it. */
  async function spawnSecondApi() {
    redisLink.pointAt(new URL(qiang.env.REDIS_URL));
    const REDIS_URL = await redisLink.start(qiang.env.REDIS_URL);
    const process = await release.spawn(qiang, 'api', { REDIS_URL, DRAND_URL: drand.url });
    const { url } = process;
    process.url = '';
    return { url, kill: () => process.kill() };
  }

  beforeAll(async () => {
    await release.run(qiang, 'migrate');
    const [api, secondApi] = await Promise.all([release.spawn(qiang, 'api'), spawnSecondApi()]);
    await history.causeDrift();
    const worker = await release.spawn(qiang, 'worker');
    if (hasLaterFeatures) await history.sealRaffle(secondApi);
    await history.store();
    await eventually(
      async () => (await qiang.sql('SELECT 1 FROM webhook_deliveries WHERE failures > 0')).length > 0,
    );
    await worker.stop();
    redisLink.stop();
    await history.winDirectly(secondApi);
    await secondApi.kill();

    recorded.events = await qiang.admin.list(FEED);
    recorded.feedCursors = [];
    for (const limit of [Math.floor(recorded.events.length / 2), recorded.events.length])
      recorded.feedCursors.push({
        seen: limit,
        cursor: (await qiang.admin.get(withQuery(FEED, { limit }))).body.nextCursor,
      });
    // With no worker and no later reader, the event of this order is left without a place in the feed.
    recorded.lastOrder = await steps.placeOrder(history.directSale, history.users[0]);

    await history.fillJournal();
    recorded.repeats = [];
    for (const request of history.repeatable)
      recorded.repeats.push({ ...request, answer: lasting(await repeat(request)) });
    recorded.reads = await recordReads(qiang, history);
    await api.stop();
    // A process settles these as it starts. They are kept from the first, whose reads are compared with the release's.
    recorded.journals = await qiang.redis.keys(`${qiang.env.REDIS_PREFIX}:*:journal*`);
    for (const key of recorded.journals) await qiang.redis.rename(key, `${key}:hidden`);
  });

  describe('before the upgrade', () => {
    it('has rows in every table', async () => {
      const names = await tables();
      const empty = [];
      for (const name of names)
        if ((await qiang.sql('SELECT 1 FROM ?? LIMIT 1', [name])).length === 0) empty.push(name);
      expect(names).toContain('orders');
      expect(empty.filter((name) => !MAY_BE_EMPTY.includes(name))).toEqual([]);
    });

    it('has every status, outcome, cause and strategy, and every type of event', async () => {
      const columns = await qiang.sql(
        `SELECT table_name AS tableName, column_name AS name, column_type AS type
         FROM information_schema.columns WHERE table_schema = DATABASE() AND data_type = 'enum'`,
      );
      const unused = [];
      for (const { tableName, name, type } of columns) {
        const rows = await qiang.sql('SELECT DISTINCT ?? AS value FROM ??', [name, tableName]);
        for (const [, value] of type.matchAll(/'(\w+)'/g))
          if (!rows.some((row) => row.value === value)) unused.push(`${tableName}.${name} ${value}`);
      }
      expect(unused).toEqual([]);
      expect(new Set(recorded.events.map(({ type }) => type))).toEqual(new Set(receiver.types));
    });

    it('is recorded through every read route, every list and every route that takes a key', () => {
      const found = recorded.reads.filter(({ answer }) => answer.status === 200);
      const paged = recorded.reads.filter(({ cursor, rest }) => cursor && rest.length > 0);
      expect(routesMissedBy(found, 'get').filter((route) => !LIVE_ROUTES.includes(route))).toEqual([FEED]);
      expect(routesMissedBy(paged, 'get', 'cursor')).toEqual([FEED]);
      expect(
        routesMissedBy([...recorded.repeats, ...(history.keyed ?? [])], 'post', 'Idempotency-Key'),
      ).toEqual([]);
    });
  });

  describe('the migration', () => {
    const schema = async () => [
      await qiang.sql('SELECT * FROM migrations'),
      await Promise.all((await tables()).map((name) => qiang.sql('SHOW CREATE TABLE ??', [name]))),
    ];

    it('does nothing the second time', async () => {
      await ours.run(qiang, 'migrate');
      const migrated = await schema();
      expect(await ours.run(qiang, 'migrate')).toContain('up to date');
      expect(await schema()).toEqual(migrated);
    });
  });

  describe('with only an API process of this build', () => {
    beforeAll(() => ours.spawn(qiang, 'api'));

    it('answers every read as before', async () => {
      const [now, before] = [{}, {}];
      for (const { client, path, answer } of recorded.reads) {
        const read = `${path} as ${client.id ?? 'no user'}`;
        now[read] = lasting(await client.get(path));
        before[read] = comparable(path, answer);
      }
      expect(now).toMatchObject(before);
    });

    it('continues every list from an old cursor', async () => {
      for (const { client, path, cursor, rest } of recorded.reads.filter(({ cursor }) => cursor)) {
        const { body } = await client.get(withQuery(path, { cursor }));
        expect({ [path]: body }).toMatchObject({ [path]: { items: rest } });
      }
    });

    it('has the same feed, and continues it from an old cursor', async () => {
      const events = [...recorded.events, { type: 'order.created', data: recorded.lastOrder }];
      expect(await qiang.admin.list(FEED)).toMatchObject(events);
      for (const { seen, cursor } of recorded.feedCursors) {
        const { body } = await qiang.admin.get(withQuery(FEED, { cursor, limit: 500 }));
        expect(body.items).toMatchObject(events.slice(seen));
      }
    });

    it('answers an old key or payment report with the same resource', async () => {
      for (const request of recorded.repeats)
        expect({ [request.path]: await repeat(request) }).toMatchObject({
          [request.path]: { status: 200, body: request.answer.body },
        });
    });

    it('refuses an old key or payment reference on another request', async () => {
      for (const request of recorded.repeats) {
        const refusal = request.key
          ? { status: 422, ...refused('idempotency_key_reused') }
          : refused('reference_reused');
        expect({ [request.path]: await repeat({ ...request, body: request.otherBody }) }).toMatchObject({
          [request.path]: refusal,
        });
      }
    });

    it('knows the sheet that was imported', async () => {
      expect(await history.importSheet()).toMatchObject({ status: 200, body: { created: 0, unchanged: 1 } });
    });
  });

  describe('with a worker of this build too', () => {
    beforeAll(async () => {
      receiver.up = true;
      // Spares the test the pause that follows a failed delivery.
      await qiang.sql('UPDATE webhook_deliveries SET dueAt = NOW(3)');
      for (const key of recorded.journals) await qiang.redis.rename(`${key}:hidden`, key);
      await ours.spawn(qiang, 'worker');
    });

    it('turns what was answered 202 into wins', async () => {
      for (const { user, path, body, answer } of history.pending) {
        expect(answer.body.status).toBe('pending');
        const won = await polledToEnd(user, answer);
        const expected = answer.body.saleId
          ? { ...body, id: answer.body.id, status: 'awaiting_payment' }
          : { status: 'settled', amount: expect.any(Number) };
        expect(won).toMatchObject({ status: 201, body: { ...expected, userId: user.id } });
        expect(await decided(() => user.post(path, body))).toMatchObject({ status: 200, body: won.body });
      }
    });

    it('gives winners their win when they ask again', async () => {
      for (const { user, path, body, win } of history.wins)
        expect(await decided(() => user.post(path, body))).toMatchObject({ status: 200, body: win });
    });

    it('refuses whom the release would have refused', async () => {
      const { users, blocked, packets, sale, onePerUserSale } = history;
      for (const packet of Object.values(packets)) {
        expect(await claim(qiang.user(), packet, { passphrase: PASSPHRASE })).toMatchObject(
          refused('not_a_recipient'),
        );
        expect(await claim(users[5], packet, { passphrase: 'a guess' })).toMatchObject(
          refused('wrong_passphrase'),
        );
      }
      expect(await buy(blocked, sale)).toMatchObject(refused('blocked'));
      expect(await buy(users[0], onePerUserSale)).toMatchObject(refused('limit_reached'));
      expect(await buy(users[0], sale, { quantity: 2 })).toMatchObject(refused('purchase_in_progress'));
    });

    it('counts the wins that went around the gates, and gives them to their winners again', async () => {
      for (const { user, path, win } of history.directWins) {
        expect(await decided(() => user.post(path))).toMatchObject({ status: 200, body: win });
        expect(verdictOf(await decided(() => qiang.user('second').post(path)))).toBe('won');
        expect(await decided(() => qiang.user('third').post(path))).toMatchObject(refused('sold_out'));
      }
    });

    it('delivers the webhooks that were owed', async () => {
      await receiver.expectDelivered(recorded.events);
      await receiver.expectDelivered(await qiang.admin.list(FEED));
    });

    it('lets unpaid orders be paid both ways, be cancelled and expire', async () => {
      const [byWallet, byReport, cancelled, expired] = history.unpaidOrders;
      const balance = await qiang.balance(byWallet.userId);
      expect(await steps.pay(byWallet)).toMatchObject({ status: 200, body: { status: 'paid' } });
      expect(await qiang.balance(byWallet.userId)).toBe(balance - byWallet.total);
      expect(await steps.report(byReport)).toMatchObject({ status: 201, body: { outcome: 'applied' } });
      expect(await steps.cancel(cancelled)).toMatchObject({ status: 200, body: { status: 'cancelled' } });
      await steps.expire(expired);
      await steps.expectEvents(byReport, ['order.created', 'order.paid']);
      await steps.expectEvents(expired, ['order.created', 'order.expired']);
    });

    it('refunds a paid order, and completes the refunds that were owed', async () => {
      const { paidOrder } = history;
      const balance = await qiang.balance(paidOrder.userId);
      expect(await steps.refund(paidOrder)).toMatchObject({ status: 201, body: { status: 'completed' } });
      expect(await qiang.balance(paidOrder.userId)).toBe(balance + paidOrder.total);

      const owed = (await qiang.admin.list('/v1/admin/refunds')).filter(
        ({ status }) => status !== 'completed',
      );
      expect(new Set(owed.map(({ status }) => status))).toEqual(new Set(['pending', 'failed']));
      const failure = { status: 'failed', note: 'Card closed', at: expect.any(String) };
      expect(owed.find(({ status }) => status === 'failed').steps).toMatchObject([failure]);
      for (const { id } of owed) {
        const answer = await qiang.admin.post(`/v1/admin/refunds/${id}/complete`, { reference: `re_${id}` });
        expect(answer).toMatchObject({ status: 200, body: { status: 'completed' } });
      }
    });

    it('gives out exactly the shares that are left', async () => {
      for (const packet of Object.values(history.packets)) {
        const amounts = [];
        for (const user of history.users) {
          const answer = await claim(user, packet, { passphrase: PASSPHRASE });
          expect(verdictOf(answer)).toBe('won');
          amounts.push(answer.body.amount);
        }
        expect(sum(amounts)).toBe(packet.amount);
        expect(await steps.read(`packets/${packet.id}`)).toMatchObject({ status: 'finished' });
      }
    });

    it('sells exactly the units that are left', async () => {
      const { available } = await steps.stockOf(history.sale);
      const answer = await eventually(async () => {
        const answer = await buy(qiang.user(), history.sale, { quantity: available });
        return outcomeOf(answer) !== 'sold_out' && answer;
      });
      expect(verdictOf(answer)).toBe('won');
      expect(await buy(qiang.user(), history.sale)).toMatchObject(refused('sold_out'));
    });

    if (hasLaterFeatures) itContinuesLaterFeatures(qiang, history);

    it('has a clean audit', () => qiang.expectCleanAudit());
  });
});
