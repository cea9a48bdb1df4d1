import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const INSTALLER = join(__dirname, '../../../../scripts/install-servers.sh');

/** The first of the named programs on the PATH, in /usr/sbin, or among those that the installer fetched. */
export function findProgram(...names: string[]): string {
  const directories = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '.servers/bin'];
  const found = directories
    .flatMap((directory) => names.map((name) => resolve(directory, name)))
    .find((path) => existsSync(path));
  if (!found) throw new Error(`Found no ${names.join(' or ')} on the PATH or in .servers/bin.`);
  return found;
}

/** Installs whichever of these programs are missing; by default a database and Redis. */
export function installPrograms(...wanted: string[]): void {
  const { status } = spawnSync('/bin/sh', [INSTALLER, ...wanted], { stdio: 'inherit' });
  if (status !== 0) throw new Error('The server programs could not be installed.');
}
