import { Cluster, Redis as Client, type RedisOptions } from 'ioredis';
import { once } from 'node:events';
import type { Settings } from '../config/settings';
import { withDeadline } from '../deadline';

export type Connection = Client | Cluster;

const CONNECT_TIMEOUT_MS = 2_000;
const DIAL_TIMEOUT_MS = 5_000;
export const COMMAND_TIMEOUT_MS = 1_500;

const reconnectDelayMs = (attempt: number) => Math.min(attempt * 50, 500);

/** By default ioredis queues and repeats commands across reconnections. A request cannot wait for that. */
const FAIL_FAST: RedisOptions = {
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  commandTimeout: COMMAND_TIMEOUT_MS,
  // A host that vanishes closes no connection, and TCP would take a quarter of an hour to give up.
  socketTimeout: 2 * COMMAND_TIMEOUT_MS,
};
/** BullMQ waits for as long as Redis is away. Its blocking reads are silent for up to ten seconds. */
const PATIENT: RedisOptions = { maxRetriesPerRequest: null, socketTimeout: 12_000 };

function parse(text: string, ca?: string) {
  const url = new URL(text);
  return {
    address: { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || 6379) },
    db: Number(url.pathname.slice(1)),
    credentials: {
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
      tls: url.protocol === 'rediss:' ? { ca } : undefined,
    },
  };
}

/** Logs in to one of the servers in `REDIS_URL` and leaves again, or throws the reason why it cannot. */
export async function dial(settings: Settings, url: string): Promise<void> {
  const { credentials } = parse(settings.redisUrl[0] ?? '', settings.redisCaFile ?? undefined);
  const client = new Client({
    ...parse(url).address,
    ...credentials,
    ...(settings.redisMode === 'sentinel' && {
      username: undefined,
      password: settings.redisSentinelPassword ?? undefined,
    }),
    enableReadyCheck: false,
    retryStrategy: null,
  });
  client.on('error', () => undefined);
  await withDeadline(once(client, 'ready'), DIAL_TIMEOUT_MS, 'Redis').finally(() => client.disconnect());
}

/** `REDIS_URL` lists the server, some cluster nodes or the sentinels. The first gives the credentials. */
export function openConnection(settings: Settings, temper: 'fail-fast' | 'patient'): Connection {
  const addresses = settings.redisUrl.map((url) => parse(url).address);
  const { address, db, credentials } = parse(settings.redisUrl[0] ?? '', settings.redisCaFile ?? undefined);
  const options = {
    ...credentials,
    ...(temper === 'fail-fast' ? FAIL_FAST : PATIENT),
    connectTimeout: CONNECT_TIMEOUT_MS,
  };
  switch (settings.redisMode) {
    case 'standalone':
      return new Client({ ...options, ...address, db, retryStrategy: reconnectDelayMs });
    case 'sentinel':
      return new Client({
        ...options,
        db,
        sentinels: addresses,
        name: settings.redisSentinelName,
        sentinelPassword: settings.redisSentinelPassword ?? undefined,
        sentinelTLS: credentials.tls,
        enableTLSForSentinelMode: credentials.tls !== undefined,
        sentinelCommandTimeout: COMMAND_TIMEOUT_MS,
        failoverDetector: true,
        retryStrategy: reconnectDelayMs,
        // A demoted master refuses writes. Reconnecting asks the sentinels again.
        reconnectOnError: (error) => error.message.includes('READONLY'),
      });
    case 'cluster':
      return new Cluster(addresses, {
        redisOptions: options,
        enableOfflineQueue: temper === 'patient',
        clusterRetryStrategy: reconnectDelayMs,
        slotsRefreshInterval: 2_000,
        // Certificates name hosts, so a name must not be swapped for its address.
        dnsLookup: (host, done) => done(null, host),
        // A script that was sent again could be refused, and hide that its first run was admitted.
        ...(temper === 'fail-fast' && { retryDelayOnFailover: 0, retryDelayOnClusterDown: 0 }),
      });
  }
}
