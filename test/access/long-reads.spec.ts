import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import Fastify from 'fastify';
import { LongReads } from '../../src/access/overload/long-reads';

jest.mock('node:timers/promises', () => ({
  ...jest.requireActual('node:timers/promises'),
  setTimeout: jest.fn(),
}));

const LONG = 500_000;

/** The clock stands still but for the handlers' work, and a rest lasts until the test ends it. */
function serve(maxFollowers = 100) {
  const state = { nowMs: 0, runs: 0, rests: [], answers: [] };
  jest.spyOn(performance, 'now').mockImplementation(() => state.nowMs);
  jest
    .mocked(sleep)
    .mockImplementation((ms) => new Promise((end) => state.rests.push({ untilMs: state.nowMs + ms, end })));
  const fastify = Fastify();
  const reads = new LongReads(fastify, maxFollowers);
  const handler = async ({ query }, reply) => {
    state.runs++;
    await nextTurn();
    state.nowMs += Number(query.ms ?? 0);
    reply.header('cache-control', 'public');
    if (query.fail) throw new Error('No luck');
    return 'x'.repeat(Number(query.bytes));
  };
  fastify.get('/paced', reads.paced(handler));
  fastify.get('/other', reads.paced(handler));
  fastify.get('/shared', reads.shared(handler));

  const quiet = async () => {
    for (let turn = 0; turn < 50; turn++) await nextTurn();
  };
  const ask = async (url, count = 1) => {
    await fastify.ready();
    for (let index = 0; index < count; index++)
      void fastify.inject(url).then((answer) => state.answers.push(answer));
    await quiet();
  };
  const endRests = () => {
    for (const { end } of state.rests.splice(0)) end();
    return quiet();
  };
  return { state, ask, endRests };
}

afterEach(() => jest.restoreAllMocks());

describe('LongReads', () => {
  it('gives ten long answers, and the next only after a rest, while other routes go on', async () => {
    const { state, ask, endRests } = serve();
    await ask(`/paced?bytes=${LONG}`, 25);
    expect([state.runs, state.answers.length]).toEqual([10, 10]);
    await ask('/other?bytes=100', 30);
    expect(state.answers).toHaveLength(40);
    await endRests();
    expect(state.answers).toHaveLength(50);
  });

  it('keeps all routes together to a fifth of the time', async () => {
    const { state, ask } = serve();
    for (const route of ['paced', 'other', 'shared']) await ask(`/${route}?bytes=${LONG}&ms=9`);
    expect(state.rests.map(({ untilMs }) => untilMs)).toEqual([50, 100, 150]);
  });

  it('makes one answer for all who ask for a URL together, and copies a megabyte of it between rests', async () => {
    const { state, ask, endRests } = serve();
    await ask(`/shared?bytes=${LONG}`, 5);
    expect(state.answers).toHaveLength(3);
    await endRests();
    expect(state.runs).toBe(1);
    expect(state.answers.map(({ body, headers }) => [body.length, headers['cache-control']])).toEqual(
      Array(5).fill([LONG, 'public']),
    );
    await ask(`/shared?bytes=${LONG}`);
    expect(state.runs).toBe(2);
  });

  it('copies a failure too', async () => {
    const { state, ask } = serve();
    await ask('/shared?fail=1', 3);
    expect(state.answers.map((answer) => [answer.statusCode, answer.json().message])).toEqual(
      Array(3).fill([500, 'No luck']),
    );
  });

  it('turns away those beyond its bound, and has room again afterwards', async () => {
    const { state, ask } = serve(2);
    for (let round = 0; round < 2; round++) {
      await ask('/shared?bytes=1', 5);
      expect(state.answers.splice(0).filter(({ statusCode }) => statusCode === 200)).toHaveLength(3);
    }
  });

  it('turns away those who would get their copy more than 5 s late', async () => {
    const { state, ask, endRests } = serve();
    await ask(`/shared?bytes=${LONG}`, 8);
    state.nowMs += 5_001;
    await endRests();
    expect(state.answers.map(({ body }) => body.includes('Too many requests'))).toEqual([
      ...Array(3).fill(false),
      ...Array(5).fill(true),
    ]);
  });
});
