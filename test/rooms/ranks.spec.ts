import fc from 'fast-check';
import { calledBy, withCalls } from '../../src/rooms/call-log';
import { numberAt, numbersAfter, rankOf } from '../../src/rooms/ranks';

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const roomOf = (secret, size) => ({
  secret,
  earlyCount: 0,
  earlyShuffled: 0,
  mainCount: size,
  mainShuffled: size,
});

it('gives every rank to exactly one place: early access first, and latecomers in their order', () => {
  const count = fc.nat(40);
  fc.assert(
    fc.property(fc.string(), count, count, count, count, (secret, early, lateEarly, main, late) => {
      const [earlyCount, mainCount] = [early + lateEarly, main + late];
      const room = { secret, earlyCount, earlyShuffled: early, mainCount, mainShuffled: main };
      const numbers = numbersAfter(room, 0, Infinity);
      expect(numbers.map((number) => rankOf(room, number))).toEqual(upTo(earlyCount + mainCount));
      expect(
        numbers
          .slice(0, early)
          .map(Math.abs)
          .sort((a, b) => a - b),
      ).toEqual(upTo(early));
      expect(numbers.slice(early, earlyCount)).toEqual(upTo(lateEarly).map((each) => -early - each));
      expect(numbers.slice(earlyCount + main)).toEqual(upTo(late).map((each) => main + each));
    }),
    { seed: 1, numRuns: 200 },
  );
});

it('gives no rank before a lane has started, and keeps the early ones when the main lane does', () => {
  const room = { secret: 's', earlyCount: 9, earlyShuffled: 9, mainCount: 5, mainShuffled: null };
  expect([rankOf(room, 1), numbersAfter(room, 0, 99).length]).toEqual([null, 9]);
  expect(numbersAfter({ ...room, mainShuffled: 5 }, 0, 9)).toEqual(numbersAfter(room, 0, 9));
});

describe('rank is independent of arrival', () => {
  /** Pearson's chi-squared, in standard deviations above what independence gives, of pairs from 0 to `bins - 1`. */
  function dependence(pairs, bins) {
    const counts = new Array(bins * bins).fill(0);
    for (const [row, column] of pairs) counts[row * bins + column]++;
    const [expected, freedom] = [pairs.length / bins ** 2, (bins - 1) ** 2];
    const chiSquared = counts.reduce((total, count) => total + (count - expected) ** 2 / expected, 0);
    return (chiSquared - freedom) / Math.sqrt(2 * freedom);
  }
  const LIMIT = 4;

  /** Within one large room: tenths of the arrivals against tenths of the ranks, and neighbours against each other. */
  function inOneRoom(rank) {
    const size = 20_000;
    const tenths = upTo(size).map((number) =>
      Math.floor(((rank(roomOf('one', size), number) - 1) * 10) / size),
    );
    const byArrival = tenths.map((tenth, index) => [Math.floor((index * 10) / size), tenth]);
    const byNeighbour = tenths.slice(1).map((tenth, index) => [tenths[index], tenth]);
    return Math.max(dependence(byArrival, 10), dependence(byNeighbour, 10));
  }

  /** Over many small rooms, where a weak shuffle shows most. */
  function overSmallRooms(rank) {
    const ranksIn = (room) => upTo(5).map((number) => [number - 1, rank(room, number) - 1]);
    const pairs = upTo(2_000).flatMap((key) => ranksIn(roomOf(`room-${key}`, 5)));
    return dependence(pairs, 5);
  }

  it.each([inOneRoom, overSmallRooms])('%p', (measure) => {
    expect(measure(rankOf)).toBeLessThan(LIMIT);
    // The control: one arrival in ten keeps its number.
    let calls = 0;
    expect(measure((room, number) => (calls++ % 11 === 0 ? number : rankOf(room, number)))).toBeGreaterThan(
      LIMIT,
    );
  });

  it('places a rank among five million with nothing but its number', () => {
    const room = roomOf('large', 5_000_000);
    for (const rank of [1, 2_500_000, 5_000_000]) expect(rankOf(room, numberAt(room, rank))).toBe(rank);
  });
});

it('keeps a log of calls short, exact for the last second, and never ahead of the truth', () => {
  let log = [];
  for (let called = 1; called <= 20_000; called++) log = withCalls(log, called * 100, called);
  expect(log.length).toBeLessThan(300);
  expect(calledBy(log, 1_999_000)).toBe(19_990);
  for (const called of [1_000, 10_000, 19_000]) {
    expect(calledBy(log, called * 100)).toBeLessThanOrEqual(called);
    expect(calledBy(log, called * 100)).toBeGreaterThan(called - (20_000 - called) / 8);
  }
});
