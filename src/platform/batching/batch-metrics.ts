import { Counter, Histogram } from 'prom-client';

export const batchSizes = new Histogram({
  name: 'qiang_batch_size',
  help: 'Members of each committed shared transaction.',
  labelNames: ['work'],
  buckets: [1, 4, 16, 64, 256, 1024],
});

export const lostRaces = new Counter({
  name: 'qiang_batch_conflicts_total',
  help: 'Shared transactions that took their lock last, found that their rows had changed, and were done again.',
  labelNames: ['work'],
});

export const busyRows = new Counter({
  name: 'qiang_busy_rows_total',
  help: 'Members that left a shared transaction because someone else had locked their row.',
  labelNames: ['work'],
});
