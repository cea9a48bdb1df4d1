import { setTimeout as sleep } from 'node:timers/promises';
import { Outage } from '../../platform';
import { PARTITIONS } from '../gate-keys';
import type { Journal } from './journal';

const WAIT_MS = 3_000;
const POLL_MS = 50;

/** Returns once every entry that was admitted by `time` is settled. Throws `Outage` if that takes long. */
export async function outwaitJournals(journal: Journal, time: Date): Promise<void> {
  const deadlineMs = performance.now() + WAIT_MS;
  for (;;) {
    const backlogs = await Promise.all(PARTITIONS.map((partition) => journal.backlog(partition)));
    if (backlogs.every(({ oldestAtMs }) => (oldestAtMs ?? Infinity) > time.getTime())) return;
    if (performance.now() > deadlineMs) throw new Outage('Older entries still wait in a journal');
    await sleep(POLL_MS);
  }
}
