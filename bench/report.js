const { judge } = require('./targets');

function figure(value, decimals = 0) {
  return value === undefined ? '' : value.toLocaleString('en', { maximumFractionDigits: decimals });
}

const cpuPerRequest = (part) => (result) => figure(result.cpuUs[part] / result.requests, 1);

const COLUMNS = {
  'Per second': ({ rate }) => figure(rate),
  What: ({ unit }) => unit,
  'p50 ms': ({ p50Ms }) => figure(p50Ms, 1),
  'p99 ms': ({ p99Ms }) => figure(p99Ms, 1),
  Errors: ({ errors }) => figure(errors),
  'Peak MB': ({ peakMb }) => figure(peakMb),
  'Node µs': cpuPerRequest('node'),
  'Redis µs': cpuPerRequest('redis'),
  'MySQL µs': cpuPerRequest('mysql'),
  'wrk core %': ({ generatorCpuSeconds: cpu, seconds }) => figure(cpu && (100 * cpu) / seconds),
};

/** Markdown, so that it can be pasted into a page as it is. */
function printTable(header, rows) {
  if (rows.length === 0) return;
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  console.log(`\n${[header, rule, ...rows].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n')}`);
}

function printFigures(results) {
  const rows = results
    .filter(([, { rate }]) => rate !== undefined)
    .map(([name, result]) => [name, ...Object.values(COLUMNS).map((cell) => cell(result))]);
  printTable(['Scenario', ...Object.keys(COLUMNS)], rows);
}

function printNotes(results) {
  console.log();
  for (const [name, { outcomes = {}, note, failure }] of results) {
    const counts = Object.entries(outcomes).map(([outcome, count]) => `${figure(count)} × ${outcome}`);
    const parts = [counts.join(', '), note, failure && `FAILED\n${failure}`].filter(Boolean);
    console.log(`- ${name}: ${parts.join('; ').replaceAll('\n', '\n  ')}`);
  }
}

function printTargets(targets) {
  const rows = targets.map(({ title, value, atLeast, atMost, isMet }) => [
    title,
    figure(value, 2),
    atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`,
    isMet ? 'met' : 'MISSED',
  ]);
  printTable(['Measure', 'Result', 'Target', 'Verdict'], rows);
}

function printAudit(results) {
  const unclean = results.filter(([, { audit }]) => !audit?.ok);
  console.log();
  if (unclean.length === 0) console.log('The audit is clean after every scenario.');
  for (const [name, { audit }] of unclean) {
    if (audit) console.log(`AUDIT FAILED after ${name}: ${JSON.stringify(audit.violations.slice(0, 5))}`);
    else console.log(`No audit after ${name}, which FAILED.`);
  }
}

function printReport(results) {
  const entries = Object.entries(results);
  printFigures(entries);
  printNotes(entries);
  printTargets(judge(results));
  printAudit(entries);
}

module.exports = { printReport };
