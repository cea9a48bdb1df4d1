const OVERLOADED_MS = 1_000;

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const number = (count) => count.toLocaleString('en');

const largestFirst = (counts) =>
  [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([name, count]) => `${name}: ${number(count)}`)
    .join(', ');

const line = (name, ...cells) =>
  console.log(name.padEnd(16) + cells.map((cell) => cell.padStart(9)).join(''));

function step(text) {
  console.log(`${seconds(performance.now()).padStart(8)}  ${text}`);
}

function round({ round, ms, recovered, slowest }, descriptions) {
  step(`Round ${round}: ${descriptions.join(', ')}`);
  console.log(
    `${' '.repeat(12)}${recovered ? 'recovered in' : 'NOT RECOVERED after'} ${seconds(ms)}; last: ${slowest}`,
  );
}

function progress({ faultCount, options, history }, leftMs) {
  const requests = `${number(history.answered)} requests`;
  const left = `about ${(leftMs / 60_000).toFixed(1)} min to go`;
  console.log(`${' '.repeat(12)}${faultCount}/${options.faults} faults; ${requests}; ${left}`);
}

function slowRecovery(ms, clues) {
  step(`Still recovering after ${seconds(ms)}`);
  for (const [name, clue] of Object.entries(clues))
    console.log(`${' '.repeat(12)}${name}: ${JSON.stringify(clue)}`);
}

function breakdown({ message }, { recentWaitMs }) {
  step(`The drill could not go on. ${message}`);
  if (recentWaitMs >= OVERLOADED_MS)
    step(
      `Half of its last requests waited ${seconds(recentWaitMs)} or more, so the machine seems overloaded. Free it of other work, or lower --load.`,
    );
}

function recoveryTable(rounds) {
  const faults = rounds.flatMap(({ faults, ms }) => faults.map(({ kind }) => ({ kind, ms })));
  const summarise = (name, own) => {
    const times = own.map(({ ms }) => ms).sort((a, b) => a - b);
    line(name, number(times.length), seconds(times[times.length >> 1]), seconds(times.at(-1)));
  };
  line('\nRecovery after  ', 'faults', 'median', 'worst');
  for (const kind of new Set(faults.map(({ kind }) => kind).sort())) {
    summarise(
      kind,
      faults.filter((fault) => fault.kind === kind),
    );
  }
  summarise('any fault', faults);
}

function sharingTable(sharing) {
  line('\nBatched step    ', 'requests', 'commits', 'shared');
  for (const { step, members, transactions, shared } of sharing.steps)
    line(step, ...[members, transactions, shared].map(number));
  const [committed, conflicts] = ['committed', 'conflict'].map((outcome) =>
    number(sharing.lateLocks(outcome)),
  );
  console.log(
    `${committed} batches of purchases locked their sale last, and ${conflicts} more met a conflict.`,
  );
}

function requestCounts({ history, changes, sentUnderFaults }) {
  const part = (count) => `${number(count)} (${((100 * count) / history.sent).toFixed(1)}%)`;
  const changed = [...changes.values()].reduce((total, count) => total + count, 0);
  console.log(`\n${number(history.sent)} requests were made, and ${number(history.answered)} were answered.`);
  console.log(`  ${largestFirst(history.outcomes)}`);
  console.log(`${part(changed)} changed something.`);
  console.log(`  ${largestFirst(changes)}`);
  console.log(`${part(sentUnderFaults)} came before the last fault ended.`);
}

function providerCounts(providers) {
  const total = (rows) =>
    `${number(rows.length)} for ${number(rows.reduce((sum, { amount }) => sum + amount, 0))}`;
  console.log(`\nThe providers misbehaved.\n  ${largestFirst(providers.counts)}`);
  for (const [name, { payments, refunds, payouts }] of Object.entries(providers.books()))
    console.log(
      `  ${name}: payments ${total(payments)}, refunds ${total(refunds)}, payouts ${total(payouts)}`,
    );
}

function verdict(drill, verdicts) {
  const { rounds, sharing } = drill;
  requestCounts(drill);
  providerCounts(drill.stage.providers);
  sharingTable(sharing);
  recoveryTable(rounds);
  console.log();
  for (const { name, promise, checks, violations, examples } of verdicts) {
    const counts = `${violations > 0 ? `${number(violations)} of ` : ''}${number(checks)} checks`;
    console.log(`${name}  ${violations > 0 ? 'VIOLATED' : 'holds   '}  ${promise} (${counts})`);
    for (const example of examples) console.log(`      ${example}`);
  }
}

module.exports = { breakdown, progress, round, slowRecovery, step, verdict };
