import { eventually } from './helpers';

/** What a deployment of one process has counted so far for one kind of batched work. */
export async function batchMetricsOf(qiang, work) {
  const lines = (await qiang.admin.get('/metrics')).text.split('\n');
  const valueOf = (name, labels = '') =>
    Number(lines.find((line) => line.startsWith(`${name}{work="${work}"${labels}}`))?.split(' ')[1] ?? 0);
  return {
    batches: valueOf('qiang_batch_size_count'),
    members: valueOf('qiang_batch_size_sum'),
    busy: valueOf('qiang_busy_rows_total'),
    conflicts: valueOf('qiang_late_locks_total', ',outcome="conflict"'),
    lateLocks: valueOf('qiang_late_locks_total', ',outcome="committed"'),
  };
}

/** Calls `start`, and waits until some of this work has met a locked row. `ended` is what `start` returned. */
export async function untilHeldUp(qiang, work, start) {
  const before = await batchMetricsOf(qiang, work);
  const ended = start();
  await eventually(async () => (await batchMetricsOf(qiang, work)).busy > before.busy);
  return { ended };
}
