import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { SetupError } from '../platform';
import { newSecret } from './local';

const LOCK_FILE = 'dev.pid';
const SETTINGS_FILE = 'dev.env';

/** Where `qiang dev` keeps its data and secrets. One process uses it at a time. */
export class DevDirectory {
  constructor(readonly path: string) {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    this.lock();
  }

  join(name: string): string {
    return join(this.path, name);
  }

  /** The secrets of the last start, so that tokens stay valid, or else new ones. */
  readSecrets(): { JWT_SECRET: string; ADMIN_TOKEN: string } {
    const kept: NodeJS.Dict<string> = { ...parseEnv(this.read(SETTINGS_FILE)) };
    return { JWT_SECRET: kept.JWT_SECRET || newSecret(), ADMIN_TOKEN: kept.ADMIN_TOKEN || newSecret() };
  }

  writeSettings(settings: Record<string, string>): void {
    const lines = Object.entries(settings).map(([name, value]) => `${name}='${value}'\n`);
    writeFileSync(this.join(SETTINGS_FILE), lines.join(''), { mode: 0o600 });
  }

  private lock(): void {
    const lockFile = this.join(LOCK_FILE);
    const holder = Number(this.read(LOCK_FILE));
    if (isAnotherProcess(holder)) {
      throw new SetupError(
        `Another \`qiang dev\` (process ${holder}) is using ${this.path}. Stop it first. ` +
          `If that process is something else, delete ${lockFile}.`,
      );
    }
    writeFileSync(lockFile, String(process.pid));
    process.once('exit', () => rmSync(lockFile, { force: true }));
  }

  private read(name: string): string {
    return existsSync(this.join(name)) ? readFileSync(this.join(name), 'utf8') : '';
  }
}

function isAnotherProcess(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists. In a container, each start may get the same id.
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
