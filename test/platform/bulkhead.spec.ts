import { setImmediate as nextTurn } from 'node:timers/promises';
import { Bulkhead } from '../../src/platform/bulkhead';
import { Outage } from '../../src/platform/refusal';

/** Starts `count` pieces of work that run until the test ends them. */
function occupy(bulkhead, count) {
  const started = [];
  const results = Array.from({ length: count }, (_, id) =>
    bulkhead.run(() => new Promise((finish, fail) => started.push({ id, finish, fail }))),
  );
  return { started, results, startedIds: () => started.map(({ id }) => id) };
}

afterEach(() => jest.restoreAllMocks());

describe('Bulkhead', () => {
  it.each([
    [20, undefined, 5],
    [7, undefined, 1],
    [20, 1 / 2, 10],
  ])('of a pool of %d with the share %s runs %d at once', async (poolSize, share, expected) => {
    const { started } = occupy(new Bulkhead(poolSize, share), 30);
    await nextTurn();
    expect(started).toHaveLength(expected);
  });

  it('hands a place on to the longest waiting, whether work ends or fails', async () => {
    const { started, results, startedIds } = occupy(new Bulkhead(8), 5);
    await nextTurn();

    started[1].finish('done');
    expect(await results[1]).toBe('done');
    await nextTurn();
    expect(startedIds()).toEqual([0, 1, 2]);

    started[0].fail(new Error('No luck'));
    await expect(results[0]).rejects.toThrow('No luck');
    await nextTurn();
    expect(startedIds()).toEqual([0, 1, 2, 3]);
  });

  it('has all its places again afterwards, and no more', async () => {
    const bulkhead = new Bulkhead(8);
    const throwing = () => {
      throw new Error('No luck');
    };
    await Promise.allSettled([throwing, () => 1, throwing, () => 2].map((work) => bulkhead.run(work)));

    const { started } = occupy(bulkhead, 5);
    await nextTurn();

    expect(started).toHaveLength(2);
  });

  it('turns work away at once while 2,000 wait', async () => {
    const bulkhead = new Bulkhead(4);
    occupy(bulkhead, 2_000);
    const work = jest.fn();

    const last = bulkhead.run(work).catch(() => 'turned away');

    await expect(bulkhead.run(work)).rejects.toThrow(Outage);
    expect(await Promise.race([last, nextTurn('waiting')])).toBe('waiting');
    expect(work).not.toHaveBeenCalled();
  });

  it('does not run work that has waited more than 5 s, and hands its place on', async () => {
    const now = jest.spyOn(performance, 'now').mockReturnValue(0);
    const bulkhead = new Bulkhead(4);
    const { started, results, startedIds } = occupy(bulkhead, 2);
    await nextTurn();
    now.mockReturnValue(1);
    const justInTime = bulkhead.run(() => 'done');

    now.mockReturnValue(5_001);
    started[0].finish();

    await expect(results[1]).rejects.toThrow(Outage);
    expect(await justInTime).toBe('done');
    expect(startedIds()).toEqual([0]);
  });
});
