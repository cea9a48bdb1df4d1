const { median, sum } = require('./meter');
const { byLabel, labelOf } = require('./results');
const { judge } = require('./targets');

const figure = (value, decimals = 0) => value.toLocaleString('en', { maximumFractionDigits: decimals });

function range(values, decimals) {
  if (values.length < 2) return '';
  return `${figure(Math.min(...values), decimals)}–${figure(Math.max(...values), decimals)}`;
}

/** A cell that combines one figure of every round. It is empty if the scenario has no such figure. */
const cell =
  (valueOf, decimals, combine = median) =>
  (runs) => {
    const values = runs.map(valueOf).filter((value) => value !== undefined);
    return values.length === 0 ? '' : figure(combine(values), decimals);
  };

const cpuPerRequest = (part) =>
  cell(({ cpuUs, requests }) => (part in cpuUs ? cpuUs[part] / requests : undefined), 1);
const VITESS_COLUMNS = {
  'Vitess µs': cpuPerRequest('vitess'),
  'Of it vtgate': cpuPerRequest('vtgate'),
  'Replicas µs': cpuPerRequest('replicas'),
  'Across shards %': cell(({ acrossShare }) => 100 * acrossShare, 1),
};
const largest = (values) => Math.max(...values);

/** A median would hide the errors and the memory of one bad round, so those two are not medians. */
const COLUMNS = {
  'Per second': cell(({ rate }) => rate),
  Range: (runs) => range(runs.map(({ rate }) => rate)),
  What: ([{ unit }]) => unit,
  'p50 ms': cell(({ p50Ms }) => p50Ms, 1),
  'p99 ms': cell(({ p99Ms }) => p99Ms, 1),
  Errors: cell(({ errors }) => errors, 0, sum),
  'Peak MB': cell(({ peakMb }) => peakMb, 0, largest),
  'Node µs': cpuPerRequest('node'),
  'Redis µs': cpuPerRequest('redis'),
  'MySQL µs': cpuPerRequest('mysql'),
  'Row locked %': cell(({ lockedShare }) => lockedShare && 100 * lockedShare),
  'Load core %': cell(({ generatorCpuSeconds: cpu, seconds }) => cpu && (100 * cpu) / seconds),
};

/** Markdown, so that it can be pasted into a page as it is. */
function printTable(header, rows) {
  if (rows.length === 0) return;
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  console.log(`\n${[header, rule, ...rows].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n')}`);
}

function printFigures(runs) {
  const columns = { ...COLUMNS, ...(runs.some(({ cpuUs }) => cpuUs?.vitess) && VITESS_COLUMNS) };
  const rows = byLabel(runs.filter(({ rate }) => rate !== undefined)).map(([label, rounds]) => [
    label,
    ...Object.values(columns).map((column) => column(rounds)),
  ]);
  printTable(['Scenario', ...Object.keys(columns)], rows);
}

function noteOf({ outcomes = {}, note, failure }) {
  const counts = Object.entries(outcomes).map(([outcome, count]) => `${figure(count)} × ${outcome}`);
  return [counts.join(', '), note, failure && `FAILED\n${failure}`].filter(Boolean).join('; ');
}

function printNotes(runs) {
  console.log();
  for (const [label, rounds] of byLabel(runs)) {
    const notes = rounds.map((run) => `\n- round ${run.round}: ${noteOf(run).replaceAll('\n', '\n  ')}`);
    const text = rounds.length === 1 ? ` ${noteOf(rounds[0])}` : notes.join('');
    console.log(`- ${label}:${text.replaceAll('\n', '\n  ')}`);
  }
}

function verdictOf({ atLeast, atMost, isMet }) {
  if (atLeast === undefined && atMost === undefined) return ['', ''];
  return [atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`, isMet ? 'met' : 'MISSED'];
}

function printTargets(measures) {
  const rows = measures.map((measure) => [
    measure.title,
    figure(median(measure.values), 2),
    range(measure.values, 2),
    figure(measure.values.length),
    ...verdictOf(measure),
  ]);
  printTable(['Measure', 'Median', 'Range', 'Rounds', 'Target', 'Verdict'], rows);
}

function printAudit(runs) {
  const unclean = runs.filter(({ audit }) => !audit?.ok);
  console.log();
  if (unclean.length === 0) console.log('The audit is clean after every scenario.');
  for (const { audit, ...run } of unclean) {
    const name = `${labelOf(run)} in round ${run.round}`;
    if (audit) console.log(`AUDIT FAILED after ${name}: ${JSON.stringify(audit.violations.slice(0, 5))}`);
    else console.log(`No audit after ${name}, which FAILED.`);
  }
}

function printReport(runs) {
  printFigures(runs);
  printNotes(runs);
  printTargets(judge(runs));
  printAudit(runs);
}

module.exports = { printReport };
