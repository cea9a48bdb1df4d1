import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterExit } from './after-exit';

/** A home for throw-away servers, which is removed at the latest when this process ends. */
export class TemporaryDirectory {
  readonly path: string;
  private readonly cancelRemoval: () => void;

  constructor(parent = tmpdir()) {
    this.path = mkdtempSync(join(parent, 'qiang-'));
    // The pause lets the servers that write here be killed first.
    this.cancelRemoval = afterExit('/bin/sh', '-c', 'sleep 1; rm -rf "$0"', this.path);
  }

  join(name: string): string {
    return join(this.path, name);
  }

  async remove(): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    this.cancelRemoval();
  }
}
