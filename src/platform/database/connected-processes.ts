import { setTimeout as sleep } from 'node:timers/promises';
import type { QueryRunner } from 'typeorm';
import { distinct } from '../collections';
import { SetupError } from '../config/settings';

/** Every release has the server end a session that is silent for longer, and asks something every second. */
const QUIET_SECONDS = 5;
/** Long enough for someone who has just typed a statement to count as quiet. */
const WATCH_MS = (QUIET_SECONDS + 2) * 1_000;
const POLL_MS = 100;

/** Another `qiang migrate` waits in `GET_LOCK` meanwhile. */
const BUSY_CLIENTS = `SELECT user AS user, host AS host FROM information_schema.processlist
  WHERE db = DATABASE() AND id <> CONNECTION_ID() AND time <= ${QUIET_SECONDS}
    AND COALESCE(info, '') NOT LIKE 'SELECT GET_LOCK(%'`;

/**
 * Qiang's connections carry no name that every server shows, so a process is known by never falling quiet.
 * A shell that is left open, or one long statement, does fall quiet.
 */
export async function requireNoProcessConnected(runner: QueryRunner): Promise<void> {
  const deadlineMs = performance.now() + WATCH_MS;
  const busyClients = () => runner.query(BUSY_CLIENTS) as Promise<{ user: string; host: string }[]>;
  for (let clients = await busyClients(); clients.length > 0; clients = await busyClients()) {
    if (performance.now() > deadlineMs) {
      const names = distinct(clients.map(({ user, host }) => `${user}@${host.replace(/:\d+$/, '')}`));
      throw new SetupError(
        `An older Qiang seems to be running: ${names.join(', ')} keeps using the database. Nothing was migrated. ` +
          'Stop every API process and worker first. If that client is not Qiang, add --ignore-connections.',
      );
    }
    await sleep(POLL_MS);
  }
}
