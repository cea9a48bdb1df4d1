/** A heat holds scenarios that are compared. What the others are measured against stands in its middle. */
const THROUGHPUT_HEATS = [
  ['keyed-refusals', 'promotion-view', 'misses', 'ceiling', 'rain', 'ceiling-with-body'],
  ['job-per-win', 'row-lock-claims', 'claims', 'small-packets', 'database-strategy'],
  [
    'wallet-payments',
    'alipay-notifications',
    'stripe-notifications',
    'reported-payments',
    'wechatpay-notifications',
    'keyed-purchases',
    'row-lock-purchases',
    'tickets',
    'places',
    'batched-limit',
    'purchases',
    'bare',
    'refusals',
    'pass-required',
    'room-view',
    'place-polls',
    'promotion-purchases',
    'promotion-database',
    'wide-bodies',
    'purchases-while-paying',
    'cancels',
    'refunds',
  ],
  ['whole-sale'],
  ['many-sales'],
  ['sends', 'sends-with-empty-wallets'],
  ['distant-gate', 'distant-database'],
  ['distant-gate-refusals', 'distant-database-refusals'],
  ['opening-second'],
  ['latency'],
  ['connection-burst'],
  ['bot'],
  ['list-flood'],
  ['tenfold'],
];

const GROUPS = {
  throughput: THROUGHPUT_HEATS.flat(),
  bulk: [
    'order-expiry',
    'packet-expiry',
    'history',
    'morning-after',
    'report-and-audit',
    'purge',
    'rebuild',
    'draw',
    'room-start',
    'room-crowd',
    'million-taps',
    'one-process-cut-off',
    'export',
    'import',
    'webhooks',
  ],
};

const HEATS = [...THROUGHPUT_HEATS, ...GROUPS.bulk.map((name) => [name])];

/**
 * Each has `about` and `run(stage)`, and perhaps:
 * - `isBaseline`: it measures a program of baselines/, so it never runs on another commit;
 * - `isCompared`: `--against` runs it on the other commit even when only its group was named;
 * - `topology`: the processes that it needs, whatever `--topology` says.
 */
const SCENARIOS = Object.fromEntries(HEATS.flat().map((name) => [name, require(`./${name}`)]));

module.exports = { GROUPS, HEATS, SCENARIOS };
