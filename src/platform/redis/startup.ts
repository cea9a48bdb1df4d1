import { Cluster } from 'ioredis';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Settings, SetupError } from '../config/settings';
import { type Connection, dial } from './connection';

const STARTUP_WAIT_MS = 5_000;
const BAD_SETTINGS = /WRONGPASS|NOAUTH|certificate/;

/** A Redis that is away is no reason not to start, but one that these settings can never reach is. */
export async function awaitFirstContact(connection: Connection, settings: Settings): Promise<void> {
  const causes: string[] = [];
  const note = (error: Error) => causes.push(causeOf(error));
  connection.on('error', note);
  // Cluster and Sentinel clients keep to themselves why a node turned them away, so each is asked directly.
  await Promise.any(settings.redisUrl.map((url) => dial(settings, url))).then(
    () => untilReady(connection),
    ({ errors }: AggregateError) => (errors as Error[]).forEach(note),
  );
  connection.off('error', note);
  const cause = causes.find((each) => BAD_SETTINGS.test(each));
  if (cause) throw new SetupError(`Cannot connect to Redis at REDIS_URL: ${cause}`);
}

/** Gives up quietly after a while. */
export async function untilReady(connection: Connection): Promise<void> {
  if (connection.status === 'ready') return;
  const ready = new Promise((resolve) => connection.once('ready', resolve));
  await Promise.race([ready, sleep(STARTUP_WAIT_MS, undefined, { ref: false })]);
}

export async function requireNoEviction(connection: Connection): Promise<void> {
  const nodes = connection instanceof Cluster ? connection.nodes('all') : [connection];
  // Hosted servers often forbid CONFIG but allow INFO. One that allows neither cannot be checked.
  const reports = await Promise.all(nodes.map((node) => node.info('memory').catch(() => '')));
  for (const report of reports) {
    const policy = /^maxmemory_policy:(\S+)/m.exec(report)?.[1] ?? 'noeviction';
    if (policy !== 'noeviction') {
      throw new SetupError(
        `Redis has maxmemory-policy ${policy}, which would drop keys. Set it to noeviction.`,
      );
    }
  }
}

export function causeOf(error: NodeJS.ErrnoException): string {
  return error.message || String(error.code);
}
