const { setTimeout: sleep } = require('node:timers/promises');
const { createClient } = require('../../dist/src/client');
const { Random } = require('../../drill/random');
const { median } = require('../meter');
const { PRICE, room } = require('../subjects');

const [PEOPLE, UNITS] = [2_000, 500];
const [NEVER_COME, NEVER_PAY] = [0.3, 0.2];
/** Two minutes for a pass and fifteen to pay, shrunk so that the sale takes a minute and a half. */
const TERMS = { rate: 50, passSeconds: 5, paymentWindowSeconds: 8 };
const SALE_MS = 90_000;
const JOINING_MS = 6_000;

exports.about = 'Qiang: 2,000 people wait for 500 units, of whom 30% never come and 20% of buyers never pay';

/** One person, who waits with the client as a page would, and notes each time for which their turn was promised. */
async function visit(stage, roomId, number, outcomes) {
  const [random, userId] = [new Random(1, number), `person-${number}`];
  const [comes, pays] = [!random.chance(NEVER_COME), !random.chance(NEVER_PAY)];
  const client = createClient({ baseUrl: stage.url, token: stage.users.tokenOf(userId) });
  const estimates = [];
  const onProgress = ({ status, etaSeconds }) =>
    status === 'waiting' &&
    etaSeconds !== null &&
    estimates.push([Date.now(), Date.now() + etaSeconds * 1_000]);
  await sleep(random.between(0, JOINING_MS / 2));
  const { pass } = await client.waitInLine(roomId, { onProgress });
  if (pass && comes) {
    await sleep(random.between(0, 500));
    const { orderId, code = 'bought' } = await client.buy(roomId, { pass }).catch((problem) => problem);
    outcomes[code] = (outcomes[code] ?? 0) + 1;
    const payment = { provider: 'bank', reference: userId, amount: PRICE };
    if (orderId && pays) await stage.admin('POST', `/orders/${orderId}/payments`, payment);
  }
  return [userId, estimates];
}

exports.run = async (stage) => {
  const startsAt = new Date(Date.now() + JOINING_MS);
  const quantity = stage.scaled(UNITS);
  const { id } = await room(stage, { ...TERMS, quantity, startsAt, endsAt: new Date(+startsAt + SALE_MS) });
  const outcomes = {};
  const crowd = () =>
    Array.from({ length: stage.scaled(PEOPLE) }, (_, number) => visit(stage, id, number, outcomes));
  const { people, ...cost } = await stage.meter(async () => ({
    people: new Map(await Promise.all(crowd())),
  }));

  const calls = await stage.sql(
    'SELECT CAST(userId AS CHAR) AS userId, calledAt FROM tickets WHERE saleId = ? AND calledAt IS NOT NULL',
    [id],
  );
  const firsts = calls.flatMap(({ userId, calledAt }) =>
    people
      .get(userId)
      .slice(0, 1)
      .map(([atMs, dueMs]) => [Math.abs(dueMs - calledAt), Math.max(calledAt - atMs, 0)]),
  );
  const [etaErrorSeconds, waitSeconds] = [0, 1].map(
    (part) => median(firsts.map((each) => each[part])) / 1_000,
  );
  const { sold } = (await stage.admin('GET', `/sales/${id}`)).stock;
  return {
    ...cost,
    requests: people.size,
    paidShare: sold / quantity,
    soldOutShare: (outcomes.sold_out ?? 0) / calls.length,
    etaErrorSeconds,
    note: `${sold} of ${quantity} paid for after ${Math.round((Date.now() - startsAt) / 1_000)} s; ${calls.length} called, whose purchases got ${JSON.stringify(outcomes)}; the first estimate of ${firsts.length} was off by ${etaErrorSeconds.toFixed(1)} s at the median, of a median wait of ${waitSeconds.toFixed(1)} s`,
  };
};
