import { Budget, unusedBudget } from '../../src/providers/budgets/budget';

const START_MS = 1e12;

function budgetOf(limit) {
  const row = unusedBudget('stripe');
  return (seconds) => new Budget(row, limit, START_MS + seconds * 1_000);
}

const times = (count, act) => Array.from({ length: count }, (_, index) => act(index));

it('never allows more than its limit in a second, and refuses a call that would wait long', () => {
  const at = budgetOf(25);
  const calls = times(200, () => at(0).takeCall()).filter(Boolean);
  expect(Math.abs(calls.at(-1) - START_MS - 4_000)).toBeLessThan(50);
  for (const [index, time] of calls.slice(25).entries()) expect(time - calls[index]).toBeGreaterThan(1_000);
});

it.each([
  [0, 225],
  [1_500, 56],
])('leaves the workers their part while %i buyers wait: %i tasks in ten seconds', (buyers, tasks) => {
  const at = budgetOf(25);
  times(buyers, () => at(0).takeTurn());
  at(0).takeTasks(1_000);
  // Two workers ask each second.
  const taken = times(20, (index) => at(1 + (index >> 1)).takeTasks(1_000));
  expect(Math.abs(taken.reduce((a, b) => a + b) - tasks)).toBeLessThanOrEqual(1);
});

it('starts tasks even at one call a second', () => {
  const at = budgetOf(1);
  times(100, () => at(0).takeTurn());
  expect(times(20, (second) => at(second).takeTasks(5)).filter(Boolean).length).toBeGreaterThan(3);
});

it('does not let a spell of 429s leave a line that outlasts it', () => {
  const at = budgetOf(25);
  times(12, (second) => at(second).slowDown());
  expect(at(12).rate).toBeLessThan(3);
  expect(times(1_500, () => at(12).takeTurn()).at(-1)).toBeLessThan(120_000);
});

it('slows down once for the 429s of one moment, and then wins its rate back', () => {
  const at = budgetOf(25);
  times(10, () => at(0).slowDown());
  expect([0, 5.5, 60].map((seconds) => at(seconds).rate)).toEqual([17.5, 20, 25]);
});
