const GROUPS = {
  throughput: [
    'ceiling',
    'row-lock-claims',
    'row-lock-purchases',
    'job-per-win',
    'claims',
    'purchases',
    'refusals',
    'small-packets',
    'database-strategy',
    'opening-second',
    'latency',
    'connection-burst',
    'bot',
    'tenfold',
  ],
  bulk: ['order-expiry', 'packet-expiry', 'history', 'rebuild', 'export', 'import'],
};

/** Each has `about`, `run(stage, earlierResults)`, and perhaps `needs`: the scenarios that must run first. */
const SCENARIOS = Object.fromEntries(
  Object.values(GROUPS)
    .flat()
    .map((name) => [name, require(`./${name}`)]),
);

/** The scenarios that these names of scenarios and groups stand for, in the order above. */
function select(wanted) {
  const names = wanted.flatMap((name) => GROUPS[name] ?? name);
  const needed = new Set(names.flatMap((name) => [name, ...(SCENARIOS[name].needs ?? [])]));
  return Object.keys(SCENARIOS).filter((name) => needed.has(name));
}

module.exports = { GROUPS, SCENARIOS, select };
