import { beforeMoment, eventually, inSeconds, outcomeOf, rush, tally, useQiang } from '../support';
import { useHeldRows } from '../support/held-rows';
import { buy, stepsOf } from '../support/steps';
import { decided } from '../support/tries';
import { mine, ranked, sha256, take, ticketStepsOf, withdraw } from './tickets';

const qiang = useQiang({
  hurried: true,
  roles: ['api', 'api', 'worker'],
  env: { CHALLENGE_DIFFICULTY: '1' },
  audited: true,
});
const { createRaffle, enter, proofOf, ticketsOf, close, draw, untilProof, untilStatuses } =
  ticketStepsOf(qiang);
const { read, cancel, pay, expire, report, expectEvents } = stepsOf(qiang);
const hold = useHeldRows(qiang);

const control = (sale, verb, body?) => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`, body);
const edit = (sale, body) => qiang.admin.patch(`/v1/admin/sales/${sale.id}`, body);
const orderOf = ({ orderId }) => read(`orders/${orderId}`);
const idsOf = (tickets) => tickets.map(({ id }) => id);
const repeat = (count, status) => Array(count).fill(status);

describe('a ticket', () => {
  it('is one to a user, however often and wherever they ask, and nobody can buy', async () => {
    const [sale, user] = [await createRaffle({ strategy: 'redis' }), qiang.user()];
    const answers = await rush(20, () => take(user, sale));
    expect(tally(answers)).toEqual({ 201: 1, 200: 19 });
    expect(new Set(answers.map(({ body }) => body.id)).size).toBe(1);
    expect(await mine(user, sale)).toMatchObject({
      id: answers[0].body.id,
      status: 'entered',
      rank: null,
      orderId: null,
    });
    expect(await mine(qiang.user(), sale)).toMatchObject({ code: 'not_found' });
    expect(tally(await rush(20, () => buy(qiang.user(), sale)))).toEqual({ raffle_only: 20 });
    expect((await qiang.admin.get('/metrics')).text).toMatch(
      /qiang_answers_total\{operation="ticket",outcome="repeat"\} [1-9]/,
    );
  });

  it("passes a purchase's checks", async () => {
    const refusalAt = async (fields, body?) =>
      outcomeOf(await take(qiang.user(), await createRaffle(fields), body));
    expect(await refusalAt({ startsAt: inSeconds(60) })).toBe('not_started');
    expect(await refusalAt({ visibleAt: inSeconds(60) })).toBe('not_found');
    expect(await refusalAt({ group: 'vip' })).toBe('not_eligible');
    expect(await refusalAt({ challenge: true })).toBe('challenge_required');
    expect(await refusalAt({ challenge: true }, { solution: 'guess' })).toBe('challenge_failed');
    expect(await refusalAt({ raffle: undefined })).toBe('invalid_state');

    const sale = await createRaffle({ startsAt: inSeconds(60), earlyAccess: { group: 'vip', seconds: 120 } });
    const member = (id) => qiang.user(id, { groups: ['vip'] });
    await qiang.admin.put('/v1/admin/blocklist/bot');
    await eventually(async () => tally(await rush(2, () => take(qiang.user('bot'), sale))).blocked === 2);
    expect(outcomeOf(await take(member('ann'), sale))).toBe(201);
    await control(sale, 'pause');
    expect([outcomeOf(await take(member('ben'), sale)), outcomeOf(await take(member('ann'), sale))]).toEqual([
      'paused',
      200,
    ]);
  });

  it('leaves the list if it is withdrawn before the close, and comes back with the same id', async () => {
    const [sale, ann, ben] = [await createRaffle(), qiang.user(), qiang.user()];
    const [first, other] = [(await take(ann, sale)).body, (await take(ben, sale)).body];
    expect(tally(await rush(4, (index) => withdraw(index % 2 ? ann : ben, sale)))).toEqual({ 204: 4 });
    expect(await take(ann, sale)).toMatchObject({ status: 201, body: { id: first.id, status: 'entered' } });
    expect(await draw(sale)).toMatchObject({ ticketCount: 1, listHash: sha256(`${first.id}\n`) });
    expect(await mine(ben, sale)).toMatchObject({ id: other.id, status: 'withdrawn', rank: null });
    expect([outcomeOf(await take(ben, sale)), outcomeOf(await withdraw(qiang.user(), sale))]).toEqual([
      'ended',
      'not_found',
    ]);
  });
});

describe("a raffle's terms", () => {
  it.each([
    ['raffle.closesAt', 'not_after_start', { raffle: { closesAt: inSeconds(-5) } }],
    ['raffle.closesAt', 'not_before_end', { raffle: { closesAt: inSeconds(7_200) } }],
    ['raffle.closesAt', 'required', { raffle: {} }],
    ['waitingList', 'not_for_a_raffle', { raffle: { closesAt: inSeconds(600) }, waitingList: true }],
  ])('name a bad %s: %s', async (field, code, fields) => {
    const sale = {
      sku: 'pot',
      title: 'Pot',
      price: 5,
      endsAt: inSeconds(3_600),
      releases: [{ quantity: 1 }],
    };
    expect((await qiang.admin.post('/v1/admin/sales', { ...sale, ...fields })).body.errors).toMatchObject([
      { field, code },
    ]);
  });

  it('let the close move until it has passed, and make no other sale a raffle', async () => {
    const [sale, raffle] = [await createRaffle(), { closesAt: inSeconds(900) }];
    expect(await edit(sale, { raffle })).toMatchObject({ status: 200, body: { raffle } });
    expect(await draw(sale)).toMatchObject({ ticketCount: 0, listHash: sha256('') });
    expect(outcomeOf(await edit(sale, { raffle }))).toBe('invalid_state');
    expect(outcomeOf(await edit(await qiang.createSale(), { raffle }))).toBe('invalid_state');
  });
});

describe('the draw', () => {
  it('shows each value only once it may be known, and lists every ticket that a crowd got as it closed', async () => {
    const sale = await createRaffle({ quantity: 5 });
    const before = await proofOf(sale);
    expect(before).toMatchObject({
      status: 'open',
      ticketCount: 0,
      listHash: null,
      seed: null,
      beacon: null,
      chain: null,
    });
    const [{ seed }] = await qiang.sql('SELECT seed FROM raffles WHERE id = ?', [sale.id]);
    expect(JSON.stringify([sale, await read(`sales/${sale.id}/raffle`)])).not.toContain(seed);

    const answers = await rush(
      900,
      async (index) => {
        if (index === 600) await close(sale);
        return take(qiang.user(), sale);
      },
      { concurrency: 64 },
    );
    expect(Object.keys(tally(answers))).toEqual(['201', 'ended']);
    const ids = idsOf(answers.filter(({ status }) => status === 201).map(({ body }) => body));
    const proof = await untilProof(sale, { status: 'drawn' });
    const listHash = sha256(
      ids
        .toSorted()
        .map((id) => `${id}\n`)
        .join(''),
    );
    expect(proof).toMatchObject({
      commitment: before.commitment,
      seed,
      beacon: '',
      listHash,
      ticketCount: ids.length,
    });
    expect(sha256(seed)).toBe(before.commitment);

    await untilStatuses(sale, [...repeat(5, 'offered'), ...repeat(ids.length - 5, 'waiting')]);
    expect(await qiang.anonymous.list(`/v1/sales/${sale.id}/raffle/tickets`)).toEqual(
      ranked(ids, proof).map((id, index) => ({
        id,
        rank: index + 1,
        status: index < 5 ? 'offered' : 'waiting',
        reason: null,
      })),
    );
    await qiang.expectCleanAudit();
  });

  it('resumes to the same ranks when its worker is killed half way, and happens once', async () => {
    const sale = await createRaffle({ quantity: 3 });
    const ids = idsOf(await enter(sale, 1_300));
    const blocker = await qiang.pool.getConnection();
    await blocker.query(`START TRANSACTION`);
    await blocker.query(`INSERT INTO ranks (saleId, number, ticketId) VALUES (?, 1000, 'nobody')`, [sale.id]);
    await close(sale);
    // The ranks around the locked one are missing, with stored ones on both sides.
    const statement =
      'SELECT number FROM ranks WHERE saleId = ? AND number IN (1, 1000, 1300) ORDER BY number';
    await eventually(async () =>
      expect(await qiang.sql(statement, [sale.id])).toEqual([{ number: 1 }, { number: 1_300 }]),
    );
    await qiang.workers[0].kill();
    await blocker.query('ROLLBACK').finally(() => blocker.release());

    const halfWay = await proofOf(sale);
    expect(halfWay).toMatchObject({ status: 'drawing', seed: null, listHash: expect.any(String) });
    expect(
      (await qiang.anonymous.list(`/v1/sales/${sale.id}/raffle/tickets`)).map(({ id, rank }) => [id, rank]),
    ).toEqual(ids.toSorted().map((id) => [id, null]));
    await Promise.all([qiang.spawn('worker'), qiang.spawn('worker')]);
    const proof = await untilProof(sale, {
      status: 'drawn',
      listHash: halfWay.listHash,
      frozenAt: halfWay.frozenAt,
    });
    expect(idsOf(await untilStatuses(sale, [...repeat(3, 'offered'), ...repeat(1_297, 'waiting')]))).toEqual(
      ranked(ids, proof),
    );
    const drawn = (await qiang.admin.list('/v1/admin/events')).filter(
      ({ type, data }) => type === 'raffle.drawn' && data.saleId === sale.id,
    );
    expect(drawn.map(({ data }) => data)).toEqual([proof]);
    await qiang.expectCleanAudit();
  });

  it('of one raffle does not wait for the locked row of another', async () => {
    const free = await createRaffle();
    let release;
    const { stuck } = await beforeMoment(async (closesAt) => {
      await release?.();
      const stuck = await createRaffle({ raffle: { closesAt } });
      release = await hold('sales', stuck);
      return { stuck };
    }, 1);
    await untilProof(stuck, { status: 'drawing' });
    await draw(free);
    await release();
    await untilProof(stuck, { status: 'drawn' });
  });
});

describe('an offer', () => {
  it('goes to the next rank whenever a unit lapses, is cancelled, restocked or released, while outsiders hammer', async () => {
    const sale = await createRaffle({ quantity: 3 });
    await rush(9, (index) => take(qiang.user(), sale, { metadata: { number: `${index}` } }));
    await draw(sale);
    const turns = (count) =>
      untilStatuses(sale, [...repeat(count, 'offered'), ...repeat(9 - count, 'waiting')]);
    const tickets = await turns(3);
    const [lapsing, cancelled, returned] = await Promise.all(tickets.slice(0, 3).map(orderOf));
    expect(lapsing).toMatchObject({
      status: 'awaiting_payment',
      quantity: 1,
      total: 500,
      purchaseId: tickets[0].id,
      userId: tickets[0].userId,
      metadata: tickets[0].metadata,
    });
    expect(outcomeOf(await withdraw(qiang.user(lapsing.userId), sale))).toBe('invalid_state');
    expect(outcomeOf(await buy(qiang.user(lapsing.userId), sale))).toBe('raffle_only');

    let isOver = false;
    const outsiders = rush(8, async () => {
      while (!isOver) expect(outcomeOf(await decided(() => buy(qiang.user(), sale)))).toBe('raffle_only');
    });
    await expire(lapsing);
    expect((await report(lapsing, { paidAt: lapsing.createdAt })).body.outcome).toBe('late');
    await turns(4);
    await cancel(cancelled);
    await turns(5);
    await qiang.deposit(returned.userId, 500);
    await pay(returned);
    await qiang.admin.post(`/v1/admin/orders/${returned.id}/restocks`, { quantity: 1 });
    await turns(6);
    await control(sale, 'releases', { quantity: 2 });
    await turns(8).finally(() => (isOver = true));
    await outsiders;
    await expectEvents(cancelled, ['order.created', 'order.cancelled']);
    await expectEvents(tickets[0], ['ticket.offered']);
    await qiang.expectCleanAudit();
  });

  it("passes over, for all to see, whoever is blocked, has withdrawn or is at the promotion's limit", async () => {
    const terms = { title: 'Shoe', price: 500, endsAt: inSeconds(3_600), releases: [{ quantity: 1 }] };
    const { sales } = await qiang.createPromotion({
      sales: [
        { ...terms, sku: 'drawn', raffle: { closesAt: inSeconds(600) } },
        { ...terms, sku: 'plain', releases: [{ quantity: 9 }] },
      ],
    });
    const [sale, plain] = sales;
    const owner = qiang.user();
    await buy(owner, plain);
    expect(outcomeOf(await take(owner, sale))).toBe('limit_reached');
    await enter(sale, 5);
    await control(sale, 'pause');
    await draw(sale);
    const [blocked, gone, sated, lucky] = (await ticketsOf(sale)).map(({ userId }) => qiang.user(userId));
    await Promise.all([
      qiang.admin.put(`/v1/admin/blocklist/${blocked.id}`),
      withdraw(gone, sale),
      buy(sated, plain),
    ]);
    await control(sale, 'resume');

    await untilStatuses(sale, ['passed_over', 'withdrawn', 'passed_over', 'offered', 'waiting']);
    const shown = await qiang.anonymous.list(`/v1/sales/${sale.id}/raffle/tickets`);
    expect(shown.map(({ reason }) => reason)).toEqual(['blocked', null, 'limit_reached', null, null]);
    expect(outcomeOf(await buy(lucky, plain))).toBe('limit_reached');
  });

  it.each([
    ['close', (sale) => control(sale, 'close')],
    ['day after the end', (sale) => edit(sale, { startsAt: inSeconds(-90_000), endsAt: inSeconds(-86_400) })],
  ])('is not made after the %s', async (_, end) => {
    const [sale, witness] = [
      await createRaffle({ quantity: 1 }),
      await createRaffle({ quantity: 1, price: 0 }),
    ];
    await Promise.all([enter(sale, 2), enter(witness, 1)]);
    await draw(sale);
    const [first] = await untilStatuses(sale, ['offered', 'waiting']);
    expect(outcomeOf(await end(sale))).toBe(200);
    await eventually(async () => (await read(`sales/${sale.id}`)).status === 'ended');
    await cancel(await orderOf(first));
    // By the time of this offer, workers have looked for others too.
    await draw(witness);
    expect(await orderOf((await untilStatuses(witness, ['offered']))[0])).toMatchObject({
      status: 'paid',
      total: 0,
    });
    await untilStatuses(sale, ['offered', 'lost']);
  });
});

it('is scheduled before its start, and is never drawn once its sale is closed', async () => {
  const [sale, witness] = [await createRaffle({ startsAt: inSeconds(300) }), await createRaffle()];
  expect((await proofOf(sale)).status).toBe('scheduled');
  await edit(sale, { startsAt: inSeconds(-5) });
  await enter(sale, 2);
  await control(sale, 'close');
  await qiang.sql('UPDATE sales SET raffleClosesAt = createdAt WHERE id = ?', [sale.id]);
  // By the time of this draw, workers have looked for others too.
  await draw(witness);
  expect(await proofOf(sale)).toMatchObject({ status: 'closed', frozenAt: null, seed: null });
  await untilStatuses(sale, ['lost', 'lost']);
});
