import { once } from 'node:events';
import { createServer } from 'node:http';
import { verifyRaffle } from '../../src/verifier';
import { DrandStandIn } from '../servers/drand';
import { eventually, inSeconds, outcomeOf, rush, useQiang } from '../support';
import { ranked, sha256, ticketStepsOf } from './tickets';

const drand = new DrandStandIn();
const qiang = useQiang({
  hurried: true,
  env: async () => ({ DRAND_URL: (await drand.start()).url }),
  audited: true,
});
const { createRaffle, enter, proofOf, close, untilProof, untilStatuses } = ticketStepsOf(qiang);
afterAll(() => drand.stop());

let sale, atCreation, atFreeze, proof, tickets;

/** As if the time of its round had come. */
const skipWait = () => qiang.sql('UPDATE raffles SET resumeAt = NULL WHERE id = ?', [sale.id]);
const verify = (url, ...flags) =>
  qiang.cli(['verify', url, ...flags], { MYSQL_URL: undefined, ADMIN_TOKEN: undefined });
const failedIn = ({ stdout }) => stdout.split('\n').filter((line) => line.startsWith('FAILED'));

const terms = { sku: 'pot', title: 'Pot', price: 5, endsAt: inSeconds(900), releases: [{ quantity: 1 }] };
const raffleTerms = { ...terms, raffle: { closesAt: inSeconds(600) } };

it('makes no raffle in any way with no DRAND_URL, and says what to set', async () => {
  const made = await qiang.admin.post('/v1/admin/sales', raffleTerms, { key: 'before' });
  const promotion = await qiang.createPromotion();
  const unset = await qiang.spawn('api', { DRAND_URL: '' });
  const admin = qiang.admin.via(unset);
  for (const [path, body] of [
    ['sales', raffleTerms],
    ['promotions', { title: 'Drop', sales: [raffleTerms] }],
    [`promotions/${promotion.id}/sales`, raffleTerms],
  ])
    expect(await admin.post(`/v1/admin/${path}`, body)).toMatchObject({
      status: 409,
      body: { code: 'beacon_required', detail: expect.stringContaining('DRAND_URL') },
    });
  expect(await qiang.sql('SELECT id FROM raffles')).toEqual([{ id: made.body.id }]);
  expect(outcomeOf(await admin.post('/v1/admin/sales', raffleTerms, { key: 'before' }))).toBe(200);
  expect(outcomeOf(await admin.post('/v1/admin/sales', { ...terms, waitingList: true }))).toBe(201);
  await unset.kill();
});

it('makes no raffle on a chain whose signatures it cannot check', async () => {
  const { info } = drand;
  drand.info = { ...info, schemeID: 'bls-of-the-future' };
  const refused = await qiang.admin.post('/v1/admin/sales', raffleTerms);
  drand.info = info;
  expect(refused).toMatchObject({ status: 503, body: { detail: expect.stringContaining('scheme') } });
});

it('makes no raffle while its chain cannot be read, and says so', async () => {
  drand.mood = 'down';
  const refused = await qiang.admin.post('/v1/admin/sales', raffleTerms);
  expect(refused).toMatchObject({
    status: 503,
    body: { detail: expect.stringContaining('drand answered 500') },
  });
  expect(outcomeOf(await qiang.admin.post('/v1/admin/sales', terms))).toBe(201);
  drand.mood = 'up';
});

it('names its chain at the creation and its round with the list, and waits for a beacon that the chain signed', async () => {
  sale = await createRaffle({ quantity: 3 });
  atCreation = await proofOf(sale);
  expect(atCreation).toMatchObject({
    chain: { hash: drand.info.hash, publicKey: drand.info.public_key },
    round: null,
  });
  const ids = (await enter(sale, 8)).map(({ id }) => id);
  await close(sale);
  atFreeze = await untilProof(sale, { status: 'awaiting_beacon', seed: null, beacon: null, trouble: null });
  const roundMs = (drand.info.genesis_time + (atFreeze.round - 1) * 3) * 1_000;
  expect(Date.parse(atFreeze.roundAt)).toBe(roundMs);
  expect(Math.floor((roundMs - Date.parse(atFreeze.frozenAt)) / 3_000)).toBe(10);
  expect(await verify(`${qiang.url}/v1/sales/${sale.id}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not been drawn'),
  });

  for (const [mood, cause] of [
    ['forging', 'not signed'],
    ['down', 'answered 500'],
    ['uncompressed', 'not signed'],
  ]) {
    drand.mood = mood;
    await skipWait();
    await untilProof(sale, {
      status: 'awaiting_beacon',
      seed: null,
      trouble: expect.stringContaining(cause),
    });
  }
  expect((await qiang.admin.get('/metrics')).text).toMatch(/^qiang_draw_wait_seconds (?!0$)/m);

  drand.mood = 'up';
  const { round, listHash, frozenAt } = atFreeze;
  const beacon = drand.beaconOf(round).randomness;
  proof = await untilProof(sale, {
    status: 'drawn',
    chain: atCreation.chain,
    round,
    listHash,
    frozenAt,
    beacon,
    trouble: null,
  });
  await untilStatuses(sale, [...Array(3).fill('offered'), ...Array(5).fill('waiting')]);
  tickets = await qiang.anonymous.list(`/v1/sales/${sale.id}/raffle/tickets`);
  expect(tickets.map(({ id }) => id)).toEqual(ranked(ids, proof));
});

describe('qiang verify', () => {
  const idsOf = (list) => list.map(({ id }) => id);

  /** A shop that shows this proof, and these lists in turn, the last for good. */
  const answerOf = (path, shownProof, lists) =>
    path.includes('/tickets')
      ? { items: lists.length > 1 ? lists.shift() : lists[0], nextCursor: null }
      : shownProof;

  async function verifyShown(shownProof, lists, ...flags) {
    const shop = createServer(({ url }, response) =>
      response.end(JSON.stringify(answerOf(url, shownProof, lists))),
    );
    await once(shop.listen(0, '127.0.0.1'), 'listening');
    return verify(`http://127.0.0.1:${shop.address().port}/v1/sales/${sale.id}`, ...flags).finally(() =>
      shop.close(),
    );
  }

  /** A careful cheat ranks the tickets anew, so that only the changed value is left to give it away. */
  function redrawn(changes, ids = idsOf(tickets)) {
    const shown = { ...proof, ticketCount: ids.length, ...changes };
    const list = ranked(ids, shown).map((id, index) => ({
      id,
      rank: index + 1,
      status: index < 3 ? 'offered' : 'waiting',
    }));
    return [shown, [list]];
  }

  const withStatus = (rank, status) =>
    tickets.map((ticket) => (ticket.rank === rank ? { ...ticket, status } : ticket));
  const fromRound = ({ round, randomness, signature }) => ({ round, beacon: randomness, signature });

  function uncompressed({ round }) {
    drand.mood = 'uncompressed';
    const signed = drand.beaconOf(round);
    drand.mood = 'up';
    return fromRound(signed);
  }

  it('passes the true draw, with what was noted before it, and warns of a chain that is not public', async () => {
    const noted = [
      '--commitment',
      atCreation.commitment,
      '--list-hash',
      atFreeze.listHash,
      '--round',
      `${atFreeze.round}`,
      '--ticket',
      tickets[5].id,
    ];
    const result = await verify(`${qiang.url}/v1/sales/${sale.id}/raffle`, ...noted);
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("none of drand's public ones") });
    expect(result.stdout.match(/^ok /gm)).toHaveLength(8);
    expect(await verifyShown(...redrawn({}))).toMatchObject({ code: 0 });
  });

  it.each([
    ['a changed seed', 'seed', () => redrawn({ seed: sha256('another') })],
    ['a dropped ticket', 'frozen list', () => redrawn({}, idsOf(tickets.slice(1)))],
    ['an added ticket', 'frozen list', () => redrawn({}, [...idsOf(tickets), 'friend'])],
    ['a skipped rank', 'skipped nobody', () => [proof, [withStatus(2, 'waiting')]]],
    ['another spelling of the signature', 'signed', () => redrawn(uncompressed(proof))],
    ['a forged beacon', 'signed', () => redrawn({ beacon: sha256('lucky') })],
  ])('fails on %s', async (_, check, shown) => {
    const result = await verifyShown(...shown());
    expect([result.code, failedIn(result)]).toEqual([1, [expect.stringContaining(check)]]);
  });

  it.each([
    ['two tickets shown as one', 'list', () => redrawn({}, [idsOf(tickets).sort().join('\n')])],
    ['the same in a nested list', 'list', () => redrawn({}, [[idsOf(tickets).sort().join('\n')]])],
    [
      'two ranks swapped',
      'ranks',
      () => [proof, [[{ ...tickets[1], rank: 1 }, { ...tickets[0], rank: 2 }, ...tickets.slice(2)]]],
    ],
    [
      'a beacon under another key',
      'beacon',
      () => redrawn(fromRound(new DrandStandIn().beaconOf(proof.round))),
    ],
    ['the true beacon in capitals', 'beacon', () => redrawn({ beacon: proof.beacon.toUpperCase() })],
    ['the true beacon with a tail', 'beacon', () => redrawn({ beacon: `${proof.beacon}zz7` })],
    ['the true beacon of another round', 'round', () => redrawn(fromRound(drand.beaconOf(proof.round + 1)))],
    [
      'an old round, by a period that hashes as the true one',
      'round',
      () => redrawn({ ...fromRound(drand.beaconOf(2)), chain: { ...proof.chain, period: 2 ** 32 + 3 } }),
    ],
    ['a beacon with no chain', 'beacon', () => redrawn({ chain: null })],
    [
      'a chain that was dropped',
      'unchanged',
      () => [...redrawn({ chain: null, beacon: '' }), { chain: drand.info.hash }],
    ],
    [
      'a seed replaced with its commitment',
      'unchanged',
      () => [...redrawn({ seed: 'x', commitment: sha256('x') }), { commitment: proof.commitment }],
    ],
    ['a list that lacks my ticket', 'ticket', () => [proof, [tickets], { ticket: 'mine' }]],
  ])('finds %s', async (_, check, shown) => {
    const [shownProof, lists, noted] = shown();
    const { checks } = await verifyRaffle(async (path) => answerOf(path, shownProof, lists), noted);
    expect(Object.keys(checks).filter((name) => !checks[name])).toEqual([check]);
  });

  it('shows a winner who is passed off as withdrawn, and says that nobody witnessed the list', async () => {
    const { stdout } = await verifyShown(proof, [withStatus(2, 'withdrawn')], '--ticket', tickets[1].id);
    expect(stdout).toMatch(
      /before their turn: 1\.\nYour ticket has rank 2, and is shown as withdrawn[^]*no --list-hash/,
    );
  });

  it('does not take an offer that was made between two pages for a skipped rank', async () => {
    expect(await verifyShown(proof, [withStatus(2, 'waiting'), tickets])).toMatchObject({ code: 0 });
  });

  it.each([
    ['shop.example', 'must be that of a sale'],
    [':url/v1/sales/nosuchsale', 'There is no raffle'],
  ])('says what is wrong with the address %s', async (address, message) => {
    expect(await verify(address.replace(':url', qiang.url))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

it('draws a raffle that has no chain while many others wait for a drand that is silent', async () => {
  const chainless = await createRaffle();
  await qiang.sql('UPDATE raffles SET chain = NULL WHERE id = ?', [chainless.id]);
  const sales = Array.from({ length: 60 }, (_, index) => ({ ...raffleTerms, sku: `pot-${index}` }));
  const waiting = (await qiang.createPromotion({ sales })).sales;
  drand.mood = 'silent';
  await rush(waiting.length, (index) => close(waiting[index]));
  await rush(waiting.length, (index) => untilProof(waiting[index], { status: 'awaiting_beacon' }));
  await qiang.sql('UPDATE raffles SET resumeAt = NULL WHERE drawnAt IS NULL');
  await eventually(
    async () => (await qiang.sql('SELECT id FROM raffles WHERE trouble IS NOT NULL')).length > 0,
  );

  await close(chainless);
  await untilProof(chainless, { status: 'drawn' });
});
