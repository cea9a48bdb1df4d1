import { hash } from 'node:crypto';
import type { DataSource } from 'typeorm';
import type { Settings } from '../config/settings';

export const KEY_PREFIX = Symbol('key prefix');

const IDENTITY_LENGTH = 10;

/**
 * What starts every key and channel of this deployment: `REDIS_PREFIX`, and its database's identity. So deployments
 * can share a Redis with no setting. The database's name counts too, which sets a copy apart from its original.
 */
export async function keyPrefixOf(
  source: Pick<DataSource, 'query'>,
  { redisPrefix }: Pick<Settings, 'redisPrefix'>,
): Promise<string> {
  const [{ secret, name }] = await source.query<[{ secret: string; name: string }]>(
    `SELECT secret, DATABASE() AS name FROM secrets WHERE name = 'identity'`,
  );
  return `${redisPrefix}:${hash('sha256', `${secret}:${name}`).slice(0, IDENTITY_LENGTH)}`;
}
