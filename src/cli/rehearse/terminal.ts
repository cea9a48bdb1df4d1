import { stripVTControlCharacters, styleText } from 'node:util';
import { STEPS } from '../../crowd';
import type { Findings } from './findings';
import type { Plan } from './plan';
import type { Rush } from './rush';
import { headroomOf, type Verdict } from './verdict';
import { count, duration, some, STEP_NAMES } from './words';

const [REDRAW_MS, LOG_MS] = [250, 5_000];
const BAR_WIDTH = 28;
const SPARKS = '▁▂▃▄▅▆▇█';
const COLOURS = { held: 'green', strained: 'yellow', inconclusive: 'cyan', wrong: 'red' } as const;

const { stdout } = process;
const paint = (style: Parameters<typeof styleText>[0], text: string) =>
  stdout.isTTY && stdout.hasColors() ? styleText(style, text) : text;

function bar(done: number, total: number): string {
  const filled = Math.round(Math.min(done / total, 1) * BAR_WIDTH);
  return `${paint('green', '━'.repeat(filled))}${paint('dim', '─'.repeat(BAR_WIDTH - filled))} ${count(done)} of ${count(total)}`;
}

function sparkline(values: number[]): string {
  const [shown, top] = [values.slice(-BAR_WIDTH), Math.max(...values, 1)];
  return shown
    .map((value) => SPARKS[Math.round((value / top) * (SPARKS.length - 1))])
    .join('')
    .padEnd(BAR_WIDTH);
}

/** Some of the text is the deployment's, which must not steer the terminal. */
function wrapped(text: string, first = '  '): string {
  const width = Math.min(stdout.columns || 100, 100) - first.length;
  const lines =
    stripVTControlCharacters(text).match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return first + lines.join(`\n${' '.repeat(first.length)}`);
}

export const say = (text: string) => console.log(paint('dim', wrapped(text)));

export function printPlan({ url, crowd, seconds, shape, stock, rate }: Plan): void {
  const room = rate ? `a waiting room that calls ${count(rate)} a second` : 'no waiting room';
  console.log(`\n  ${paint('bold', `Rehearsing at ${url.href}`)}`);
  say(`${some(crowd, 'person', 'people')} in ${seconds} s (${shape}), ${some(stock, 'unit')}, and ${room}.`);
  console.log();
}

/** Redraws a few lines on a terminal, and otherwise logs one now and then. Returns what stops it. */
export function showProgress({ crowd, stock }: Plan, { timeline, testimonies, counts }: Rush): () => void {
  let drawn = 0;
  const show = () => {
    const time = `${Math.max(Math.floor(timeline.nowMs / 1_000), 0)} s`;
    // The last second is not whole yet.
    const rates = timeline.endings.slice(0, -1).map((second) => second.count);
    const [rate, p95] = [count(rates.at(-1) ?? 0), duration(timeline.endings.at(-2)?.percentile(0.95))];
    const { outcomes } = timeline.all;
    const trouble = (['limited', 'failed'] as const)
      .map((each) => (outcomes[each] > 0 ? `, ${count(outcomes[each])} ${each}` : ''))
      .join('');
    if (!stdout.isTTY) {
      const figures = `${count(testimonies.length)} arrived, ${count(counts.ordered)} ordered, ${count(counts.paid)} paid`;
      return console.log(`  ${time.padStart(5)}  ${figures}, ${rate} answers a second, p95 ${p95}${trouble}`);
    }
    const lines = [
      `Arrived  ${bar(testimonies.length, crowd)}`,
      `Paid     ${bar(counts.paid, stock)}`,
      `Answers  ${paint('cyan', sparkline(rates))} ${rate} a second, p95 ${p95}`,
      paint('dim', `${time.padEnd(9)}${count(counts.present)} present, ${count(counts.ordered)} ordered`) +
        paint('yellow', trouble),
    ];
    // Wrapping is off meanwhile, or a narrow terminal would have more lines than are drawn over.
    stdout.write(
      `${drawn ? `\x1b[${drawn}F` : ''}\x1b[?7l${lines.map((line) => `\x1b[2K  ${line}\n`).join('')}\x1b[?7h`,
    );
    drawn = lines.length;
  };
  const timer = setInterval(show, stdout.isTTY ? REDRAW_MS : LOG_MS);
  return () => (clearInterval(timer), show(), console.log());
}

export function printVerdict(findings: Findings, { kind, headline, summary, bottleneck }: Verdict): void {
  const { timeline, checks } = findings;
  const row = ([name = '', ...cells]: string[]) =>
    `  ${name.padEnd(17)}${cells.map((cell) => cell.padStart(10)).join('')}`;
  const steps = STEPS.flatMap((step) => {
    const tally = timeline.steps.get(step);
    const times = [0.5, 0.95, 0.99].map((share) => duration(tally?.percentile(share)));
    return tally ? row([STEP_NAMES[step], count(tally.count), ...times]) : [];
  });
  const faults = checks.flatMap(({ claim, faults }) =>
    faults.length > 0
      ? paint(
          'red',
          wrapped(`${claim}: untrue in ${some(faults.length, 'case')}, such as ${faults[0]}`, '  ✗ '),
        )
      : [],
  );
  const advice = bottleneck
    ? [wrapped(bottleneck.evidence), '', ...bottleneck.changes.map((change) => wrapped(change, '  → '))]
    : [wrapped(headroomOf(findings))];
  const title = `  ${paint('bold', paint(COLOURS[kind], `${kind === 'held' ? '✓' : kind === 'wrong' ? '✗' : '!'} ${headline}`))}`;
  const table = [paint('dim', row(['', 'requests', 'median', 'p95', 'p99'])), ...steps];
  console.log(['', ...table, '', title, wrapped(summary), ...faults, '', ...advice, ''].join('\n'));
}
