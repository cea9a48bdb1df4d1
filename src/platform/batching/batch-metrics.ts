import { Counter, Histogram } from 'prom-client';

export const batchSizes = new Histogram({
  name: 'qiang_batch_size',
  help: 'Members of each committed shared transaction.',
  labelNames: ['work'],
  buckets: [1, 4, 16, 64, 256, 1024],
});

export const lateLocks = new Counter({
  name: 'qiang_late_locks_total',
  help: 'Shared transactions that took their lock last: `committed`, or done again after a `conflict`.',
  labelNames: ['work', 'outcome'],
});

export const busyRows = new Counter({
  name: 'qiang_busy_rows_total',
  help: 'Members that left a shared transaction because someone else had locked their row.',
  labelNames: ['work'],
});
