import { hash } from 'node:crypto';
import { uniformFrom } from '../../src/packets/draw';
import { drawWin, freeBy, highestOddsIn, isLucky, wonIn } from '../../src/rains/tap-rules';

function seeded(seed) {
  let count = 0;
  return uniformFrom(() => Number(hash('sha256', `${seed}:${count++}`, 'buffer').readBigUInt64BE() >> 11n));
}

const newRound = (count, ...prizeCounts) => ({
  ...{
    startsAt: new Date(0),
    endsAt: new Date(10_000),
    amount: count * 50,
    count,
    wonAmount: 0,
    wonCount: 0,
  },
  prizes: prizeCounts.map((count, index) => ({ number: index + 1, count, wonCount: 0 })),
});

const luckOf = (rain, users = 2_000) =>
  Array.from({ length: users * 20 }, (_, index) =>
    isLucky(rain, `user-${index % users}`, { round: 1 + (index % 3), tap: 1 + Math.floor(index / users) }),
  );

const BOUNDS = { minShare: 10, maxShare: 90 };

it('looks for wins at odds that were lowered only in the rounds that had begun by then', () => {
  const rain = { odds: 0.05, formerOdds: 1, oddsLoweredAt: new Date(60_000) };
  const oddsFrom = (startMs) => highestOddsIn(rain, { startsAt: new Date(startMs) });
  expect([0, 61_000, 70_000].map(oddsFrom)).toEqual([1, 1, 0.05]);
});

it.each([0, 0.001, 0.05, 0.5, 1])('makes a share of %d of the taps lucky', (odds) => {
  const luck = luckOf({ secret: 'seed', odds });
  const deviation = Math.sqrt(luck.length * odds * (1 - odds));
  expect(Math.abs(luck.filter(Boolean).length - luck.length * odds)).toBeLessThanOrEqual(4 * deviation);
});

it("tells nothing of one rain's luck by another's", () => {
  const [one, other] = ['a', 'b'].map((secret) => luckOf({ secret, odds: 0.5 }, 500));
  expect(one.filter((isLucky, index) => isLucky === other[index]).length / one.length).toBeCloseTo(0.5, 1);
});

it.each([
  ['even', [1, 1, 1, 1, 1]],
  ['none', [5, 0, 0, 0, 0]],
])('with the pace %s, gives the fifths of a crowded round %j fifths of its wins', (pace, expected) => {
  const [round, uniform, fifths] = [newRound(200, 50), seeded(1), [0, 0, 0, 0, 0]];
  const timesMs = Array.from({ length: 40_000 }, () => uniform(10_000)).sort((a, b) => a - b);
  timesMs.forEach((atMs, index) => {
    if (!isLucky({ secret: 'seed', odds: 0.05 }, `user-${index}`, { round: 1, tap: 1 })) return;
    if (wonIn(round) >= freeBy(round, pace, atMs)) return;
    drawWin(BOUNDS, round, uniform);
    fifths[Math.floor(atMs / 2_000)]++;
  });
  fifths.forEach((wins, index) => expect(Math.abs(wins / 50 - expected[index])).toBeLessThanOrEqual(0.2));
});

it('draws each win evenly from all that remain, and ends with nothing left', () => {
  const [uniform, runs] = [seeded(2), 3_000];
  const prizesByPosition = Array(10).fill(0);
  for (let run = 0; run < runs; run++) {
    const round = newRound(7, 2, 1);
    const wins = prizesByPosition.map(() => drawWin(BOUNDS, round, uniform));
    wins.forEach(({ prize }, position) => (prizesByPosition[position] += Number(prize === 1)));
    expect([round.wonAmount, ...round.prizes.map(({ wonCount }) => wonCount)]).toEqual([350, 2, 1]);
    expect(wins.every(({ amount, prize }) => (prize ? amount === 0 : amount >= 10 && amount <= 90))).toBe(
      true,
    );
  }
  for (const prizes of prizesByPosition) expect(Math.abs(prizes / runs - 0.2)).toBeLessThan(0.03);
});
