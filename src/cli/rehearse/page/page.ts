import { STEPS } from '../../../crowd';
import { groupBy, present } from '../../../platform';
import type { Moment } from '../diagnosis';
import type { Findings } from '../findings';
import type { Outcome } from '../timeline';
import { explain, headroomOf, type Verdict } from '../verdict';
import { count, duration, percent, some, STEP_NAMES } from '../words';
import { chart } from './chart';
import { type Html, markup, prose } from './html';
import { STYLE } from './style';

const FAULTS_SHOWN = 3;
/** A further bottleneck is named if it held up this share of the requests that the first one did. */
const WORTH_NAMING = 0.1;

const OUTCOME_LOOKS: Record<Outcome, [name: string, colour: string]> = {
  served: ['Served', 'green'],
  refused: ['Refused, as when sold out', 'grey'],
  pending: ['Still pending (202)', 'amber'],
  limited: ['Limited (429)', 'violet'],
  failed: ['Failed or unanswered', 'red'],
};

const NOT_REHEARSED = [
  'Money. The orders were free, so paying took the real locks and batches but wrote no payment and no ledger entry, and called no provider.',
  'Events. None was written, so the feed and your webhook receiver had no load.',
  "Your users' tokens. These cost about as much to check as HS256. RS256 and ES256 cost an API process more.",
  "A real crowd's many addresses, TLS handshakes and page loads, and your CDN.",
];

/** One file that loads nothing and runs nothing. */
export function pageOf(findings: Findings, verdict: Verdict): string {
  const { plan, startedAt, isRemoved } = findings;
  const { url, crowd, seconds, shape, stock, rate } = plan;
  const room = rate ? `a waiting room that calls ${count(rate)} a second` : 'no waiting room';
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${verdict.headline} · Qiang rehearsal</title>
<style>${STYLE}</style>
<body class="${verdict.kind}"><main>
  <header>
    <p class="soft">Qiang rehearsal · ${url.href} · ${startedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC</p>
    <h1>${verdict.headline}</h1>
    <p class="lead">${verdict.summary}</p>
  </header>
  ${figures(findings)}
  ${advice(findings, verdict)}
  <div class="pair">${charts(findings)}</div>
  <div class="pair">
    <section>
      <h2>The crowd</h2>
      <p>${some(crowd, 'person', 'people')} were to come within ${seconds} s (${shape}), for ${some(stock, 'unit')}, with ${room}.</p>
      ${fates(findings)}
    </section>
    ${books(findings)}
  </div>
  ${steps(findings)}
  ${processes(findings)}
  <section><h2>What this did not rehearse</h2><ul>${NOT_REHEARSED.map((text) => markup`<li>${text}</li>`)}</ul></section>
  <p class="soft">${isRemoved ? 'The sale and its orders have been removed.' : 'The sale and its orders stay hidden until the workers have removed them.'}</p>
</main></body>
</html>
`.text;
}

function figures({ timeline, testimonies }: Findings): Html {
  const { all, endings, steps } = timeline;
  const shown = {
    People: count(testimonies.length),
    Requests: count(all.count),
    'Most answers a second': count(Math.max(0, ...endings.map((second) => second.count))),
    'Median answer': duration(all.percentile(0.5)),
    'p99 of buying': duration(steps.get('buy')?.percentile(0.99)),
    'Failed or limited': count(all.outcomes.failed + all.outcomes.limited),
  };
  return markup`<dl>${Object.entries(shown).map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function advice(findings: Findings, { bottleneck }: Verdict): Html {
  const [first, ...others] = findings.bottlenecks;
  const next = others.filter(({ requests }) => requests >= present(first).requests * WORTH_NAMING);
  const sharing =
    findings.sharesMachine &&
    markup`<p class="soft">The crowd was sent from a machine that also runs Qiang, so the two competed for its cores.</p>`;
  if (!bottleneck)
    return markup`<section class="advice"><h2>No bottleneck was reached</h2><p>${prose(headroomOf(findings))}</p>${sharing}</section>`;
  return markup`<section class="advice">
    <h2>What shows it</h2>
    <p>${prose(bottleneck.evidence)}</p>
    <h3>What to change</h3>
    <ol>${bottleneck.changes.map((change) => markup`<li>${prose(change)}</li>`)}</ol>
    ${next.map(({ cause, worst, requests }) => markup`<p>Another ${some(requests, 'slow request')} point to ${explain(cause, worst, findings).name}.</p>`)}
    ${sharing}
  </section>`;
}

function charts({ timeline: { seconds }, moments, bottlenecks, samples }: Findings): Html[] {
  const marked = bottlenecks[0]?.seconds ?? [];
  const isSplit = samples.some(({ role }) => role !== 'all');
  const within = (name: string, colour: string, share: number) => ({
    name,
    colour,
    values: seconds.map((tally) => tally.percentile(share)),
  });
  const of = (name: string, colour: string, read: (moment: Moment) => number | undefined) => ({
    name,
    colour,
    values: moments.map(read),
  });
  return [
    chart({
      ...{ title: 'Requests a second', kind: 'counts', format: count, marked },
      note: `By when they were made.${marked.length > 0 ? ' Shaded seconds met the bottleneck.' : ''}`,
      series: Object.entries(OUTCOME_LOOKS).map(([outcome, [name, colour]]) => ({
        ...{ name, colour },
        values: seconds.map(({ outcomes }) => outcomes[outcome as Outcome]),
      })),
    }),
    chart({
      ...{ title: 'Time to an answer', kind: 'times', format: duration, marked },
      note: 'As a person would feel it, with any wait for a connection.',
      series: [within('Median', 'blue', 0.5), within('p95', 'amber', 0.95), within('p99', 'red', 0.99)],
    }),
    chart({
      ...{ title: 'Who was busy', kind: 'shares', format: percent, marked },
      note: 'The share of its time in which the busiest process had work.',
      series: [
        of('This command', 'grey', ({ generator }) => generator?.busy),
        of('Workers', 'violet', ({ workers }) => (isSplit ? workers?.busy : undefined)),
        of(isSplit ? 'API' : 'API and worker', 'blue', ({ api }) => api?.busy),
      ],
    }),
    chart({
      ...{ title: 'What Qiang waited for', kind: 'times', format: duration, marked },
      note: 'Round trips, and the longest wait for a commit.',
      series: [
        of('Commit', 'amber', ({ journalAgeMs }) => journalAgeMs),
        of('Redis', 'red', ({ redisMs }) => redisMs),
        of('MySQL', 'blue', ({ mysqlMs }) => mysqlMs),
      ],
    }),
  ];
}

function fates({ testimonies, orders }: Findings): Html[] {
  const split = (title: string, all: [name: string, colour: string, size: number][]) => {
    const parts = all.filter(([, , size]) => size > 0);
    return parts.length === 0
      ? markup``
      : markup`<h3>${title}</h3>
      <div class="split">${parts.map(([, colour, size]) => markup`<i style="flex:${size};background:var(--${colour})"></i>`)}</div>
      <ul class="legend">${parts.map(([name, colour, size]) => markup`<li><i style="background:var(--${colour})"></i>${count(size)} ${name}</li>`)}</ul>`;
  };
  const people = groupBy(testimonies, (told) =>
    told.orderIds.length > 0 ? 'ordered' : told.gaveUp ? 'gave up' : 'left',
  );
  const statuses = groupBy(orders, ({ status }) => status);
  const sizeOf = (group?: unknown[]) => group?.length ?? 0;
  return [
    split('People', [
      ['got an order', 'green', sizeOf(people.get('ordered'))],
      ['left with none', 'grey', sizeOf(people.get('left'))],
      ['gave up before ordering', 'red', sizeOf(people.get('gave up'))],
    ]),
    split('Orders', [
      ['paid', 'green', sizeOf(statuses.get('paid'))],
      ['cancelled', 'blue', sizeOf(statuses.get('cancelled'))],
      ['expired', 'amber', sizeOf(statuses.get('expired'))],
      ['still unpaid', 'red', sizeOf(statuses.get('awaiting_payment'))],
    ]),
  ];
}

function books({ checks, unreadBecause }: Findings): Html {
  const items = checks.map(({ claim, faults }) =>
    faults.length === 0
      ? markup`<li>${claim}</li>`
      : markup`<li class="failed"><b>${claim}:</b> untrue in ${some(faults.length, 'case')}. ${faults.slice(0, FAULTS_SHOWN).join('; ')}</li>`,
  );
  return markup`<section><h2>The books</h2>${unreadBecause ? markup`<p>They could not be read: ${unreadBecause}</p>` : markup`<ul class="checks">${items}</ul>`}</section>`;
}

function table(title: string, heads: string[], rows: string[][]): Html {
  return markup`<section><h2>${title}</h2><div class="scroll" tabindex="0"><table>
    <tr>${heads.map((head) => markup`<th>${head}</th>`)}</tr>
    ${rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}
  </table></div></section>`;
}

function steps({ timeline }: Findings): Html {
  const rows = STEPS.flatMap((step) => {
    const tally = timeline.steps.get(step);
    if (!tally) return [];
    const { refused, pending, limited, failed } = tally.outcomes;
    const times = [0.5, 0.95, 0.99, 1].map((share) => duration(tally.percentile(share)));
    return [[STEP_NAMES[step], ...[tally.count, refused, pending, limited, failed].map(count), ...times]];
  });
  const heads = [
    'Step',
    'Requests',
    'Refused',
    'Pending',
    'Limited',
    'Failed',
    'Median',
    'p95',
    'p99',
    'Slowest',
  ];
  return table('Each step', heads, rows);
}

function processes({ samples, timeline }: Findings): Html {
  const roles = { api: 'API', worker: 'Worker', all: 'API and worker' };
  const during = samples.filter(({ atMs }) => atMs > 0).sort((a, b) => a.role.localeCompare(b.role));
  const byProcess = groupBy(during, ({ role, host, pid }) => `${roles[role]} on ${host}, pid ${pid}`);
  const rows = [...byProcess, ['This command', timeline.strains] as const].map(([name, strains]) => {
    const peak = (figure: 'busy' | 'cpu' | 'lagMs') => Math.max(0, ...strains.map((each) => each[figure]));
    return [name, percent(peak('busy')), percent(peak('cpu')), duration(peak('lagMs'))];
  });
  return table(
    'Each process at its peak',
    ['Process', 'Busy', 'Share of a core', 'Longest wait for it'],
    rows,
  );
}
