import { newId } from '../../src/platform';
import { ticketStepsOf } from '../raffles/tickets';
import { eventually, inSeconds, outcomeOf, rush, tally, unique, useQiang } from '../support';
import { placesWith } from '../support/everywhere';
import { buy, claim, polledToEnd, stepsOf, tap } from '../support/steps';

import { decided } from '../support/tries';

const DAY_MS = 86_400_000;

const qiang = useQiang({ hurried: true });
const { read, placeOrder } = stepsOf(qiang);
const attemptsOf = ({ id }, query = '') => read(`users/${id}/attempts?${query}`);
const summaryOf = async (user) =>
  (await attemptsOf(user)).items.map(({ subjectId, code, count }) => [subjectId, code, count]).sort();
const comesTo = (user, ...expected) =>
  eventually(async () => expect(await summaryOf(user)).toEqual(expected.sort()));
const shut = () => qiang.createSale({ startsAt: inSeconds(600) });

/** A process writes each group in its turn, so all that it had waiting is dealt with by then. */
async function untilWritten() {
  const [user, sale] = [qiang.user(), await shut()];
  await buy(user, sale);
  await comesTo(user, [sale.id, 'not_started', 1]);
}

it('lists every refusal by subject and code, and the timeline has them too', async () => {
  const user = qiang.user();
  const [early, soldOut, limited, paused, room, raffle, packet, rain] = await Promise.all([
    qiang.createSale({ title: 'Early', startsAt: inSeconds(600) }),
    qiang.createSale({ quantity: 1 }),
    qiang.createPromotion({ sale: { price: 0 } }),
    qiang.createSale(),
    qiang.createSale({ waitingRoom: { rate: 5 }, group: 'members' }),
    ticketStepsOf(qiang).createRaffle(),
    qiang.sendPacket({ passphrase: 'open', greeting: 'Good luck' }),
    qiang.createRain({ rounds: [{ startsAt: inSeconds(600) }] }),
  ]);
  const member = qiang.user(user.id, { groups: ['members'] });
  await Promise.all([placeOrder(soldOut), placeOrder(limited.sales[0], user)]);
  await qiang.admin.post(`/v1/admin/sales/${paused.id}/pause`);
  for (const sale of [early, soldOut, soldOut, limited.sales[1], paused, raffle]) await buy(user, sale);
  await buy(member, room);
  await user.post(`/v1/rooms/${room.id}/places`);
  await claim(user, packet, { passphrase: 'shut' });
  await tap(user, rain);
  await qiang.admin.put(`/v1/admin/blocklist/${user.id}`);
  await user.post(`/v1/sales/${raffle.id}/tickets`);
  await qiang.admin.delete(`/v1/admin/blocklist/${user.id}`);

  const others = [
    [soldOut.id, 'sold_out', 2],
    [limited.sales[1].id, 'limit_reached', 1],
    [paused.id, 'paused', 1],
    [raffle.id, 'raffle_only', 1],
    [raffle.id, 'blocked', 1],
    [room.id, 'pass_required', 1],
    [room.id, 'not_eligible', 1],
    [packet.id, 'wrong_passphrase', 1],
    [rain.id, 'not_started', 1],
  ];
  await comesTo(user, [early.id, 'not_started', 1], ...others);
  const { firstAt } = (await attemptsOf(user)).items.at(-1);
  await buy(user, early);
  await comesTo(user, [early.id, 'not_started', 2], ...others);

  const { items } = await attemptsOf(user);
  const { lastAt } = items[0];
  expect(items[0]).toEqual({
    subjectId: early.id,
    kind: 'sale',
    title: 'Early',
    code: 'not_started',
    count: 2,
    firstAt,
    lastAt,
  });
  expect(lastAt > firstAt).toBe(true);
  const first = await attemptsOf(user, 'limit=4');
  expect([...first.items, ...(await attemptsOf(user, `cursor=${first.nextCursor}`)).items]).toEqual(items);

  const refusal = {
    type: 'refusal',
    saleId: early.id,
    title: 'Early',
    reason: 'not_started',
    count: 2,
    firstAt,
    at: lastAt,
  };
  expect((await read(`users/${user.id}/timeline?saleId=${early.id}`)).items[0]).toMatchObject(refusal);
  expect((await read(`users/${user.id}/timeline`)).items).toContainEqual(
    expect.objectContaining({ type: 'refusal', packetId: packet.id, saleId: null, title: 'Good luck' }),
  );
});

it('counts once what settlement rejects, whether or not the request waited for that', async () => {
  const [user, sale] = [qiang.user(), await qiang.createSale()];
  await stepsOf(qiang).pauseUnheard(sale);
  const pending = await user.post(
    `/v1/sales/${sale.id}/purchases`,
    {},
    { headers: { prefer: 'respond-async' } },
  );
  expect([pending.status, outcomeOf(await polledToEnd(user, pending))]).toEqual([202, 'paused']);
  expect(await summaryOf(user)).toEqual([[sale.id, 'paused', 1]]);
  expect(outcomeOf(await buy(user, sale))).toBe('paused');
  await qiang.admin.post(`/v1/admin/sales/${sale.id}/pause`);
  expect(outcomeOf(await buy(user, sale))).toBe('paused');
  await untilWritten();
  expect(await summaryOf(user)).toEqual([[sale.id, 'paused', 3]]);
});

it('stores nothing for a miss, a win or an id that names nothing', async () => {
  const user = qiang.user();
  const rain = await qiang.createRain({ winsPerUser: 1 });
  expect([(await tap(user, rain, 1)).body.won, (await tap(user, rain, 2)).body.won]).toEqual([true, false]);
  await qiang.admin.put(`/v1/admin/blocklist/${user.id}`);
  expect(tally(await rush(20, (index) => buy(user, { id: `madeup${index}` })))).toEqual({ blocked: 20 });
  await untilWritten();
  expect(await summaryOf(user)).toEqual([]);
  expect(await qiang.sql(`SELECT * FROM attempts WHERE subjectId LIKE 'madeup%'`)).toEqual([]);
});

it('says when refusals were shed, and counts them', async () => {
  const [user, sale] = [qiang.user(), await shut()];
  await qiang.sqlOnEach(`CREATE TRIGGER broken BEFORE INSERT ON attempts FOR EACH ROW
    IF NEW.userId = '${user.id}' THEN SIGNAL SQLSTATE 'HY000'; END IF`);
  try {
    await rush(3, () => buy(user, sale));
    const shed = [{ subjectId: sale.id, title: sale.title, code: 'not_started', count: 3 }];
    await eventually(async () => expect(await attemptsOf(user)).toMatchObject({ items: [], shed }));
  } finally {
    await qiang.sqlOnEach('DROP TRIGGER broken');
  }
  await eventually(async () =>
    (await qiang.admin.get('/metrics')).text.includes('qiang_attempts_total{outcome="shed"} 3'),
  );
});

it('forgets a refusal after seven days', async () => {
  const [user, sale] = [qiang.user(), await shut()];
  const rows = [
    ['paused', 6.9],
    ['ended', 7.1],
  ].map(([code, days]) => {
    const at = new Date(Date.now() - Number(days) * DAY_MS);
    return [user.id, sale.id, code, newId(at), 'sale', 1, at, at];
  });
  await qiang.sql(
    'INSERT INTO attempts (userId, subjectId, code, id, kind, count, firstAt, lastAt) VALUES ?',
    [rows],
  );
  expect(await summaryOf(user)).toEqual([[sale.id, 'paused', 1]]);
  expect((await read(`users/${user.id}/timeline`)).items).toMatchObject([{ reason: 'paused' }]);
  await eventually(async () =>
    expect(await qiang.sql('SELECT code FROM attempts WHERE userId = ?', [user.id])).toEqual([
      { code: 'paused' },
    ]),
  );
});

it('writes what waits when it shuts down, but brings no erased user back', async () => {
  const [leaver, stayer, sale] = [qiang.user(unique('leaver')), qiang.user(), await shut()];
  await buy(leaver, sale);
  await comesTo(leaver, [sale.id, 'not_started', 1]);
  expect((await read(`users/${leaver.id}/data`)).records.attempts).toMatchObject([{ code: 'not_started' }]);

  const other = await qiang.spawn('api');
  await buy(leaver, sale, {}, { via: other });
  other.freeze();
  const via = qiang.processes[0];
  await eventually(
    async () => (await qiang.admin.post(`/v1/admin/users/${leaver.id}/erasure`, {}, { via })).status === 200,
  );
  other.thaw();
  await decided(() => buy(stayer, sale, {}, { via: other }));
  await other.stop();
  expect(await summaryOf(stayer)).toEqual([[sale.id, 'not_started', 1]]);
  expect((await placesWith(qiang, leaver.id)).tables).toEqual([]);
});
