const ratio = (a, b) => a.rate / b.rate;

/** Each target is judged if the scenarios that it is `of` have run. */
const TARGETS = [
  {
    title: 'Stored claims, times the row lock',
    of: ['claims', 'row-lock-claims'],
    value: ratio,
    atLeast: 20,
  },
  {
    title: 'Stored purchases, times the row lock',
    of: ['purchases', 'row-lock-purchases'],
    value: ratio,
    atLeast: 20,
  },
  { title: 'Small packets, of the hot packet', of: ['small-packets', 'claims'], value: ratio, atLeast: 0.5 },
  { title: 'Refusals, of the ceiling', of: ['refusals', 'ceiling'], value: ratio, atLeast: 0.7 },
  {
    title: 'p99 at half the peak rate, times p50',
    of: ['latency'],
    value: (r) => r.p99Ms / r.p50Ms,
    atMost: 3,
  },
  {
    title: 'Burst: unanswered, or errors but 429 and 503',
    of: ['connection-burst'],
    value: (r) => r.errors,
    atMost: 0,
  },
  {
    title: 'Ten times the size, of the rate',
    of: ['tenfold'],
    value: (r) => r.rate / r.smallRate,
    atLeast: 0.8,
  },
  { title: '429s for the bot', of: ['bot'], value: (r) => r.botLimited, atLeast: 1 },
  { title: '429s for honest users', of: ['bot'], value: (r) => r.outcomes.rate_limited ?? 0, atMost: 0 },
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
  { title: 'Seconds to rebuild the gate', of: ['rebuild'], value: (r) => r.seconds, atMost: 20 },
  {
    title: 'Longest Redis command of the rebuild, ms',
    of: ['rebuild'],
    value: (r) => r.longestCommandMs,
    atMost: 50,
  },
  {
    title: 'Ten times the export: peak memory, times',
    of: ['export'],
    value: (r) => r.memoryGrowth,
    atMost: 1.3,
  },
  { title: 'Ten times the import: time, times', of: ['import'], value: (r) => r.timeGrowth, atMost: 12 },
];

const MAX_MEMORY_MB = 400;

/** The targets that these results bear on, each with its value and whether it is met. */
function judge(results) {
  const measured = TARGETS.filter(({ of }) =>
    of.every((name) => results[name] && !results[name].failure),
  ).map((target) => ({ ...target, value: target.value(...target.of.map((name) => results[name])) }));
  const peaksMb = Object.values(results).flatMap(({ isQiang, peakMb }) => (isQiang ? peakMb : []));
  if (peaksMb.length > 0) {
    measured.push({ title: 'Largest Qiang process, MB', value: Math.max(...peaksMb), atMost: MAX_MEMORY_MB });
  }
  return measured.map((target) => {
    const { value, atLeast = -Infinity, atMost = Infinity } = target;
    return { ...target, isMet: Number.isFinite(value) && value >= atLeast && value <= atMost };
  });
}

module.exports = { judge };
