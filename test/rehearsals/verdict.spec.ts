import { checkBooks } from '../../src/cli/rehearse/books';
import { diagnose } from '../../src/cli/rehearse/diagnosis';
import { pageOf } from '../../src/cli/rehearse/page/page';
import { Testimony } from '../../src/cli/rehearse/testimony';
import { Timeline } from '../../src/cli/rehearse/timeline';
import { verdictOf } from '../../src/cli/rehearse/verdict';

const IDLE = { busy: 20, cpu: 20, lagMs: 3 };
const FULL = { busy: 100, cpu: 95, lagMs: 200 };

/** One second of purchases that all got this reply after this long. */
function secondOf({ ms = 900, queuedMs = 0, reply = { status: 201 }, own = IDLE, ...parts }) {
  const timeline = Object.defineProperty(new Timeline(0), 'nowMs', { value: ms });
  for (let count = 0; count < 100; count++) timeline.add('buy', reply, 0, queuedMs);
  timeline.strains.push({ atMs: 500, ...own });
  const healthy = { atMs: 500, host: 'h', ...IDLE, mysqlMs: 2, redisMs: 1, journalAgeMs: 10, ...parts.both };
  const samples = [
    { ...healthy, pid: 1, role: 'api', ...parts.api },
    ...(parts.worker === null ? [] : [{ ...healthy, pid: 2, role: 'worker', ...parts.worker }]),
  ];
  return { timeline, samples, ...diagnose(timeline, samples, parts.ordered ?? 1) };
}

it.each([
  [undefined, { ms: 40, api: FULL }],
  ['api', { api: { ...FULL, mysqlMs: 400, redisMs: 200 } }],
  ['api', { both: { ...FULL, mysqlMs: null, redisMs: 300 } }],
  ['workers', { worker: FULL, both: { journalAgeMs: 800 } }],
  ['no_worker', { ms: 40, worker: null, ordered: 0 }],
  ['stall', { ms: 40, ordered: 0.5 }],
  ['mysql', { both: { mysqlMs: 120 }, api: FULL }],
  ['mysql', { both: { journalAgeMs: 800 } }],
  ['mysql', { reply: { status: 503 }, both: { mysqlMs: null } }],
  ['redis', { both: { redisMs: 150 } }],
  ['generator', { own: FULL }],
  ['generator', { own: { ...FULL, lagMs: 700 }, api: FULL }],
  ['connections', { queuedMs: 850 }],
  ['between', {}],
  ['proxy_limit', { reply: { status: 429 }, api: FULL }],
  ['qiang_limit', { reply: { status: 429, retryAfterSeconds: 1 }, own: FULL }],
])('blames %s for %j', (cause, second) => {
  expect(secondOf(second).bottlenecks[0]?.cause).toBe(cause);
});

describe('the books', () => {
  const order = (person, status, id = `o${person}`) => ({ id, userId: `rehearsal-r-${person}`, status });
  const bought = (id) => ['buy', { status: 201, body: { orderId: id } }];
  const [PAID, SOLD_OUT] = [
    ['pay', { status: 200, body: {} }],
    ['buy', { status: 409, code: 'sold_out' }],
  ];
  const ranked = (rank) => ['join', { status: 201, body: { rank } }];

  function brokenClaims(people, orders, brokenRules = []) {
    const testimonies = people.map((answers) => {
      const testimony = new Testimony();
      for (const [step, reply] of answers) testimony.hear(step, reply);
      return testimony;
    });
    const checks = checkBooks({ id: 'r', stock: 1, orders, brokenRules }, testimonies);
    return checks.filter(({ faults }) => faults.length > 0).map(({ claim }) => claim);
  }

  it('agree with answers that were true, and with those that never came', () => {
    expect(brokenClaims([[bought('o0'), SOLD_OUT, PAID], [SOLD_OUT]], [order(0, 'paid')])).toEqual([]);
    expect(brokenClaims([[['buy', undefined], SOLD_OUT]], [order(0, 'expired')])).toEqual([]);
    expect(brokenClaims([[bought('o0'), ['pay', undefined]]], [order(0, 'paid')])).toEqual([]);
    expect(brokenClaims([[['buy', { status: 409, code: 'not_started' }]]], [])).toEqual([]);
  });

  it.each([
    [
      'No more was sold',
      [
        [bought('o0'), PAID],
        [bought('o1'), PAID],
      ],
      [order(0, 'paid'), order(1, 'paid')],
    ],
    ['told of is in the books', [[bought('o0')]], []],
    ['Nobody who was refused', [[SOLD_OUT]], [order(0, 'expired')]],
    ['ordered once', [[bought('a'), bought('b')]], [order(0, 'expired', 'a'), order(0, 'expired', 'b')]],
    ['whose buyers paid', [[bought('o0'), PAID]], [order(0, 'expired')]],
    ['whose buyers cancelled', [[bought('o0')]], [order(0, 'cancelled')]],
    ['walked away expired', [[bought('o0')]], [order(0, 'awaiting_payment')]],
    ['did sell out', [[SOLD_OUT]], []],
    ['rank of its own', [[ranked(1)], [ranked(1)]], []],
    ['the API promises', [[['buy', { status: 404, code: 'not_found' }]]], []],
  ])('find where "%s" is untrue', (claim, people, orders) => {
    expect(brokenClaims(people, orders)).toEqual([expect.stringContaining(claim)]);
  });

  it('let a try that was lost win after its repeat was refused', () => {
    const told = new Testimony();
    told.lostTries.push('buy');
    told.hear(...SOLD_OUT);
    const books = { id: 'r', stock: 1, orders: [order(0, 'expired')], brokenRules: [] };
    expect(checkBooks(books, [told]).flatMap(({ faults }) => faults)).toEqual([]);
  });

  it("include the audit's findings", () => {
    expect(brokenClaims([], [], ['taken_matches_orders'])).toEqual([expect.stringContaining('audit')]);
  });
});

it('says which crowd a command that was the bottleneck could send', () => {
  const plan = { crowd: 10_000, seconds: 10, shape: 'steady', connections: 9 };
  const findings = { ...secondOf({ own: FULL }), plan, settings: {}, testimonies: [], checks: [] };
  const { kind, bottleneck } = verdictOf({ ...findings, sharesMachine: true });
  expect([kind, ...bottleneck.changes]).toEqual([
    'inconclusive',
    expect.stringContaining('another machine'),
    expect.stringMatching(/at most 100 requests a second.+`--crowd [23]00`/),
  ]);
});

it('shows what the deployment said as text, and puts wrong books before all else', () => {
  const text = '<img src=x onerror=alert(1)>';
  const findings = {
    ...secondOf({ api: { ...FULL, host: text } }),
    plan: {
      url: new URL('https://qiang.example'),
      crowd: 100,
      seconds: 1,
      shape: 'wave',
      stock: 1,
      connections: 9,
    },
    ...{ startedAt: new Date(0), settings: {}, testimonies: [], orders: [] },
    checks: [{ claim: 'Every answer', faults: [text] }],
  };
  const verdict = verdictOf(findings);
  expect(verdict).toMatchObject({ kind: 'wrong', bottleneck: { name: 'too few API processes' } });
  const page = pageOf(findings, verdict);
  expect(page).not.toContain('<img');
  expect(page.split('&#60;img src=x').length).toBe(3);
});
