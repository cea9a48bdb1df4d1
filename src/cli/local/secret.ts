import { randomBytes } from 'node:crypto';

/** Hexadecimal, so that it needs no quoting in a URL, a shell, SQL or a configuration file. */
export function newSecret(): string {
  return randomBytes(24).toString('hex');
}
