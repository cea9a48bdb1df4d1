const { FAULTS } = require('./catalogue');

const SHORT_MS = [300, 1_500];
/** Longer than the 5 s after which MySQL ends a silent session, and with it a frozen process's locks. */
const LONG_FREEZE_MS = [5_500, 6_500];
const LONG_FREEZE_CHANCE = 0.15;
const MAX_DELAY_MS = 600;

/** The rounds of faults that a seed stands for. Every kind comes once before any comes again. */
function planRounds(random, { faults, overlap, only }) {
  const kinds = [];
  while (kinds.length < faults) kinds.push(...random.shuffled(only ?? Object.keys(FAULTS)));
  const planned = kinds.slice(0, faults).map((kind) => ({
    kind,
    target: random.between(0, 1),
    delayMs: random.between(0, MAX_DELAY_MS),
    lengthMs: random.between(
      ...(kind.endsWith('freeze') && random.chance(LONG_FREEZE_CHANCE) ? LONG_FREEZE_MS : SHORT_MS),
    ),
  }));
  const rounds = [];
  while (planned.length > 0) rounds.push(planned.splice(0, random.between(Math.ceil(overlap / 2), overlap)));
  return rounds;
}

module.exports = { planRounds };
