import { createHash } from 'node:crypto';
import { GUARDS, Violation, World } from './world';

const [SEEDS, STEPS] = [Number(process.env.MODEL_RUNS ?? 400), 400];

/** xorshift32, which gives the same numbers for the same seed. */
function randomFrom(seed) {
  let state = createHash('md5').update(String(seed)).digest().readUInt32BE();
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** One seed in four has no faults. */
function run(seed, without?) {
  const world = new World(randomFrom(seed), without);
  try {
    for (let step = 0; step < STEPS; step++) world.step(seed % 4 > 0);
    world.recover();
    return { seed, seen: world.seen };
  } catch (error) {
    if (error instanceof Violation) return { seed, violation: error.message };
    throw error;
  }
}

const seeds = Array.from({ length: SEEDS }, (_, seed) => seed);

test('the protocol keeps its promises through lost, repeated and reordered messages, flushes and rollbacks', () => {
  const runs = seeds.map((seed) => run(seed));

  expect(runs.filter(({ violation }) => violation)).toEqual([]);
  for (const what of [
    'won',
    'won with a late lock',
    'rejected',
    'repeated a win',
    'refused from memory',
    'refused after a look-up',
    'refused by the gate',
  ])
    expect([what, runs.filter(({ seen }) => seen[what]).length > SEEDS / 10]).toEqual([what, true]);
});

test.each(Object.entries(GUARDS))('without the guard that %s, the model finds: %s', (guard, violation) => {
  expect(seeds.some((seed) => run(seed, guard).violation === violation)).toBe(true);
});
