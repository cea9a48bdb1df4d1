import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { QiangProcess, runQiang } from '../servers';

/** A built checkout of Qiang: its files, and its own programs run on a test's deployment. */
class Build {
  constructor(
    readonly name,
    readonly directory,
  ) {}

  read(path) {
    return readFileSync(join(this.directory, path), 'utf8');
  }

  get openapi() {
    return JSON.parse(this.read('openapi.json'));
  }

  /** One of its compiled modules, by its path in `src`. */
  load(path) {
    return createRequire(__filename)(join(this.directory, 'dist/src', path));
  }

  spawn(qiang, role, env = {}) {
    // No release knows `DRAND_URL=off`, and each draws without a beacon if it is left out.
    const own = this === ours ? env : { DRAND_URL: undefined, ...env };
    const process = new QiangProcess({
      role,
      env: { ...qiang.env, ...own },
      checkout: this.directory,
    });
    qiang.processes.push(process);
    return process.start();
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async run(qiang, command) {
    const result = await runQiang([command], qiang.env, { checkout: this.directory });
    if (result.code !== 0)
      throw new Error(`\`qiang ${command}\` of ${this.name} failed:\n${result.stdout}${result.stderr}`);
    return result.stdout;
  }
}

export const ours = new Build('this build', join(__dirname, '../..'));

export const releases = Object.entries(JSON.parse(process.env.TEST_RELEASE_CHECKOUTS)).map(
  ([commit, directory]) => new Build(commit, directory),
);
