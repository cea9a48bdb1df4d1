import { Counter, Histogram } from 'prom-client';

export const settlementSizes = new Histogram({
  name: 'qiang_settlement_batch_size',
  help: 'Entries in each committed settlement transaction.',
  labelNames: ['kind'],
  buckets: [1, 4, 16, 64, 256, 1024],
});

export const directWins = new Counter({
  name: 'qiang_direct_wins_total',
  help: 'Wins that went around their gate, because this process could not use Redis.',
  labelNames: ['kind'],
});

export const driftFindings = new Counter({
  name: 'qiang_drift_total',
  help: 'Times that a gate was found missing, or to hold what MySQL never said.',
  labelNames: ['kind'],
});

export const rebuildSeconds = new Histogram({
  name: 'qiang_rebuild_seconds',
  help: 'How long it took to mend each such gate.',
  labelNames: ['kind'],
  buckets: [0.05, 0.25, 1, 5, 20],
});
