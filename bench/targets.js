const { median } = require('./meter');
const { roundsOf } = require('./results');

/** The targets against the releases, by their commits. Any other commit has none. */
const TIMES_A_RELEASE = {
  '0be7c0c': { claims: 1.5, purchases: 1.5, 'whole-sale': 20 },
  f2efb6e: { claims: 1.3, purchases: 1.4, 'distant-gate': 2, draw: 3, report: 3, audit: 3, purge: 3 },
};
/** The scenarios that are compared by the seconds that they take, and not by a rate. */
const DURATIONS = {
  'report-and-audit': { report: 'reportSeconds', audit: 'auditSeconds' },
};
const MAX_MEMORY_MB = 400;

const ratio = (a, b) => a.rate / b.rate;
const lockedUs = ({ lockedShare, rate }) => (1e6 * lockedShare) / rate;
const redisUs = ({ cpuUs, requests }) => cpuUs.redis / requests;
const rateOf = (title, of, atLeast) => ({ title, of, value: ratio, atLeast });

/**
 * Each is computed in every round in which the scenarios that it is `of` have run, and judged by the median,
 * or by the worst round if it must hold in `everyRound`. One with no bound is only reported, and one that
 * `isAboutShards` is left out on one MySQL.
 */
const TARGETS = [
  {
    title: "Share of the time that the sale's row is locked",
    of: ['purchases'],
    value: (r) => r.lockedShare,
    atMost: 0.25,
  },
  { title: "The sale's row lock for a win, µs", of: ['purchases'], value: lockedUs },
  { title: "Redis's CPU for a win, µs", of: ['purchases'], value: redisUs },
  { title: 'Bytes of redo log for a win', of: ['purchases'], value: (r) => r.redoBytes / r.requests },
  {
    title: "Redis's CPU for a win, of the bare server's time for a request",
    of: ['purchases', 'bare'],
    value: (wins, bare) => redisUs(wins) / (1e6 / bare.rate),
    atMost: 0.5,
  },
  {
    title: 'Estimated ceiling of one sale, wins a second',
    of: ['purchases'],
    value: (r) => 1e6 / Math.max(lockedUs(r), redisUs(r)),
  },
  rateOf('Purchases, of the batched limit', ['purchases', 'batched-limit'], 0.6),
  rateOf('Refusals, of the bare server', ['refusals', 'bare'], 0.9),
  rateOf('Stored claims, times the row lock', ['claims', 'row-lock-claims'], 20),
  rateOf('Stored purchases, times the row lock', ['purchases', 'row-lock-purchases'], 12),
  rateOf('Keyed purchases, times the row lock', ['keyed-purchases', 'row-lock-purchases'], 12),
  rateOf('Keyed purchases, of purchases', ['keyed-purchases', 'purchases']),
  rateOf('Purchases over eight sizes, of a lone sale', ['promotion-purchases', 'purchases'], 0.85),
  rateOf('The same on the direct path, of a lone sale', ['promotion-database', 'purchases']),
  rateOf("A promotion's view, of the ceiling", ['promotion-view', 'ceiling'], 0.5),
  rateOf('Misses, of the ceiling', ['misses', 'ceiling'], 0.8),
  rateOf('A rain at odds of 0.05, of the ceiling', ['rain', 'ceiling'], 0.6),
  rateOf('The ceiling with a body, of the ceiling', ['ceiling-with-body', 'ceiling']),
  rateOf('Tickets, of purchases', ['tickets', 'purchases'], 1),
  rateOf('Places in a room, of purchases', ['places', 'purchases'], 1),
  rateOf("A room's public view, of the bare server", ['room-view', 'bare'], 0.8),
  rateOf('Purchases with no pass, of the bare server', ['pass-required', 'bare'], 0.8),
  rateOf('Polls of a place, of purchases', ['place-polls', 'purchases']),
  rateOf('Reported payments, of purchases', ['reported-payments', 'purchases'], 0.6),
  rateOf('Stripe notifications, of reported payments', ['stripe-notifications', 'reported-payments'], 0.5),
  rateOf(
    'WeChat Pay notifications, of reported payments',
    ['wechatpay-notifications', 'reported-payments'],
    0.5,
  ),
  rateOf('Alipay notifications, of reported payments', ['alipay-notifications', 'reported-payments'], 0.5),
  rateOf('Wallet payments, of purchases', ['wallet-payments', 'purchases'], 0.6),
  rateOf('Cancels, of purchases', ['cancels', 'purchases'], 0.6),
  rateOf('Refunds, of purchases', ['refunds', 'purchases']),
  rateOf('Purchases while paying, of purchases alone', ['purchases-while-paying', 'purchases'], 0.35),
  { title: 'Payments meanwhile, a second', of: ['purchases-while-paying'], value: (r) => r.paymentRate },
  rateOf('Sends with 1% of wallets empty, of none empty', ['sends-with-empty-wallets', 'sends'], 0.9),
  rateOf('Small packets, of the hot packet', ['small-packets', 'claims'], 0.5),
  rateOf('Keyed refusals, of the ceiling', ['keyed-refusals', 'ceiling'], 0.8),
  rateOf('Claims with the gate, times the database strategy', ['claims', 'database-strategy']),
  rateOf('Distant MySQL: purchases with the gate, times without', ['distant-gate', 'distant-database']),
  rateOf('Distant MySQL: refusals with the gate, times without', [
    'distant-gate-refusals',
    'distant-database-refusals',
  ]),
  {
    title: 'p99 at half the peak rate, times p50',
    of: ['latency'],
    value: (r) => r.p99Ms / r.p50Ms,
    atMost: 3,
  },
  {
    title: 'How late the generator sent those, ms at p99',
    of: ['latency'],
    value: (r) => r.generator.lateP99Ms,
  },
  {
    title: 'Burst: unanswered, or errors but 429 and 503',
    of: ['connection-burst'],
    value: (r) => r.errors,
    atMost: 0,
    everyRound: true,
  },
  {
    title: 'Ten times the size, of the rate',
    of: ['tenfold'],
    value: (r) => r.rate / r.smallRate,
    atLeast: 0.8,
  },
  { title: '429s for the bot', of: ['bot'], value: (r) => r.botLimited, atLeast: 1, everyRound: true },
  {
    title: '429s for honest users',
    of: ['bot'],
    value: (r) => r.outcomes.rate_limited ?? 0,
    atMost: 0,
    everyRound: true,
  },
  {
    title: 'Seconds until due orders are back on sale',
    of: ['order-expiry'],
    value: (r) => r.seconds,
    atMost: 30,
  },
  {
    title: 'Seconds until due packets are refunded',
    of: ['packet-expiry'],
    value: (r) => r.seconds,
    atMost: 30,
  },
  { title: 'Ten times the history: paging, times', of: ['history'], value: (r) => r.pagingGrowth, atMost: 2 },
  {
    title: 'Ten times the history: finding due rows, times',
    of: ['history'],
    value: (r) => r.findingGrowth,
    atMost: 2,
  },
  ...Object.entries({
    timelineGrowth: 'a timeline',
    reportGrowth: 'a report',
    auditGrowth: 'the everyday audit',
  }).map(([figure, what]) => ({
    title: `Ten times the history: ${what}, times`,
    of: ['morning-after'],
    value: (r) => r[figure],
    atMost: 2,
  })),
  {
    title: 'Purchases during a purge, of purchases',
    of: ['purge'],
    value: (r) => r.sellingShare,
    atLeast: 0.8,
  },
  { title: 'Seconds to draw and make the offers', of: ['draw'], value: (r) => r.seconds, atMost: 60 },
  { title: 'Another sale meanwhile, of its rate alone', of: ['draw'], value: (r) => r.sellingShare },
  {
    title: 'The first call in a full room, ms',
    of: ['room-start'],
    value: (r) => r.firstCallMs,
    atMost: 1_000,
  },
  { title: 'Ten times the room: peak memory, times', of: ['room-start'], value: (r) => r.memoryGrowth },
  {
    title: "A crowd in a room: the stock's share that is paid for",
    of: ['room-crowd'],
    value: (r) => r.paidShare,
    atLeast: 0.99,
  },
  {
    title: 'A crowd in a room: those called who hear sold_out',
    of: ['room-crowd'],
    value: (r) => r.soldOutShare,
    atMost: 0.02,
  },
  {
    title: 'A crowd in a room: median error of etaSeconds',
    of: ['room-crowd'],
    value: (r) => r.etaErrorSeconds,
  },
  { title: 'Rows and items that misses left', of: ['million-taps'], value: (r) => r.leftByMisses, atMost: 0 },
  { title: 'A flushed gate admits again, ms', of: ['rebuild'], value: (r) => r.largeMs, atMost: 2_000 },
  {
    title: 'That time with 1,000,000 winners, times 10,000',
    of: ['rebuild'],
    value: (r) => r.largeMs / r.smallMs,
    atMost: 2,
  },
  {
    title: 'One process cut off: the other, of its usual rate',
    of: ['one-process-cut-off'],
    value: (r) => r.rate / r.wholeRate,
    atLeast: 0.7,
  },
  {
    title: 'One process cut off: 503s and other errors',
    of: ['one-process-cut-off'],
    value: (r) => r.errors,
    atMost: 0,
    everyRound: true,
  },
  {
    title: 'Ten times the export: peak memory, times',
    of: ['export'],
    value: (r) => r.memoryGrowth,
    atMost: 1.3,
  },
  { title: 'Ten times the import: time, times', of: ['import'], value: (r) => r.timeGrowth, atMost: 12 },
  {
    title: 'Seconds to push 50,000 events, at the measured rate',
    of: ['webhooks'],
    value: (r) => 50_000 / r.rate,
    atMost: 600,
  },
  {
    title: "200 sales: the busier shard's share of the wins",
    of: ['many-sales'],
    isAboutShards: true,
    value: (r) => r.winShare,
    atMost: 0.6,
  },
  {
    title: "200 sales: the busier shard's share of the CPU",
    of: ['many-sales'],
    isAboutShards: true,
    value: (r) => r.cpuShare,
    atMost: 0.6,
  },
  {
    title: '200 sales: new rows a second in tables that are not sharded',
    of: ['many-sales'],
    isAboutShards: true,
    value: (r) => r.unshardedRowsPerSecond,
    atMost: 2,
  },
];

function ownMeasures(rounds) {
  return TARGETS.map((target) => ({
    ...target,
    values: rounds
      .map((round) => target.of.map((name) => round.find((run) => run.name === name && !run.commit)))
      .filter((runs) => runs.every(Boolean))
      .filter((runs) => !target.isAboutShards || runs.every(({ cpuUs }) => cpuUs.vitess))
      .map((runs) => target.value(...runs)),
  }));
}

function speedUps(ours, theirs) {
  const durations = Object.entries(DURATIONS[ours.name] ?? {});
  if (durations.length > 0) return durations.map(([name, figure]) => [name, theirs[figure] / ours[figure]]);
  return ours.rate === undefined ? [] : [[ours.name, ratio(ours, theirs)]];
}

/** Each scenario that ran on another commit, against our run of it in the same round. */
function comparisons(rounds) {
  const measures = new Map();
  for (const round of rounds) {
    for (const theirs of round.filter(({ commit }) => commit)) {
      const ours = round.find((run) => run.name === theirs.name && !run.commit);
      for (const [name, value] of ours ? speedUps(ours, theirs) : []) {
        const atLeast = TIMES_A_RELEASE[theirs.commit]?.[name];
        if (!measures.has(name))
          measures.set(name, { title: `${name}, times ${theirs.commit}`, atLeast, values: [] });
        measures.get(name).values.push(value);
      }
    }
  }
  return [...measures.values()];
}

function memory(rounds) {
  const values = rounds
    .map((round) => round.filter(({ isQiang, commit }) => isQiang && !commit).map(({ peakMb }) => peakMb))
    .filter((peaksMb) => peaksMb.length > 0)
    .map((peaksMb) => Math.max(...peaksMb));
  return { title: 'Largest Qiang process, MB', values, atMost: MAX_MEMORY_MB, everyRound: true };
}

/** The measures that these runs bear on, each with its `values` by round and whether it is met. */
function judge(runs) {
  const rounds = roundsOf(runs.filter(({ failure }) => !failure));
  return [...ownMeasures(rounds), ...comparisons(rounds), memory(rounds)]
    .filter(({ values }) => values.length > 0)
    .map((measure) => {
      const { values, everyRound, atLeast = -Infinity, atMost = Infinity } = measure;
      const holds = (value) => Number.isFinite(value) && value >= atLeast && value <= atMost;
      return { ...measure, isMet: everyRound ? values.every(holds) : holds(median(values)) };
    });
}

module.exports = { judge };
