import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './free-port';
import { ManagedProcess } from './managed-process';
import { findProgram } from './programs';
import { newSecret } from './secret';

const run = promisify(execFile);

type Flavour = 'MySQL' | 'MariaDB';

export interface MysqlServerOptions {
  /** Where it keeps its files. It is made if it is missing. */
  directory: string;
  port?: number;
  password?: string;
  bufferPoolMb?: number;
  redoLogMb?: number;
  /** More options for the server program. */
  args?: string[];
}

export async function findMysql(): Promise<{ program: string; version: string; flavour: Flavour }> {
  const chosen = process.env.QIANG_MYSQLD;
  const program = chosen ? findProgram(chosen) : findProgram('mysqld', 'mariadbd');
  const { stdout: version } = await run(program, ['--version']);
  return { program, version, flavour: version.includes('MariaDB') ? 'MariaDB' : 'MySQL' };
}

/** A private MySQL or MariaDB on loopback, with full durability and a database named `qiang`. */
export class MysqlServer extends ManagedProcess {
  port: number;
  readonly password: string;
  private readonly directory: string;
  private readonly dataDirectory: string;

  constructor(private readonly options: MysqlServerOptions) {
    super();
    this.port = options.port ?? 0;
    this.password = options.password ?? newSecret();
    this.directory = resolve(options.directory);
    this.dataDirectory = join(this.directory, 'data');
  }

  get url(): string {
    return `mysql://qiang:${this.password}@127.0.0.1:${this.port}/qiang?allowPublicKeyRetrieval=true`;
  }

  async start(): Promise<this> {
    const { program, flavour } = await findMysql();
    if (existsSync(this.dataDirectory)) this.requireDataOf(flavour);
    else await this.initialise(program, flavour);
    const initFile = await this.writeInitFile();
    this.port ||= await freePort();
    await this.launch({ program, args: this.serverArgs(flavour, initFile), ready: /ready for connections/ });
    return this;
  }

  /** MySQL's root gets a random password that nobody keeps; MariaDB's is reachable by the socket alone. */
  private async initialise(program: string, flavour: Flavour): Promise<void> {
    // The data gets its final name last, so that an interrupted first start leaves nothing half made.
    const draft = `${this.dataDirectory}.new`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true, mode: 0o700 });
    const args = ['--no-defaults', `--datadir=${draft}`, this.redoLogArg(flavour)];
    if (flavour === 'MySQL') await run(program, [...args, '--initialize']);
    else await run(findProgram('mariadb-install-db'), [...args, '--skip-test-db', '--skip-name-resolve']);
    await rename(draft, this.dataDirectory);
  }

  private requireDataOf(flavour: Flavour): void {
    const owner: Flavour = existsSync(join(this.dataDirectory, 'mysql.ibd')) ? 'MySQL' : 'MariaDB';
    if (owner === flavour) return;
    throw new Error(
      `${this.directory} holds ${owner}'s data, which ${flavour} cannot read. ` +
        `Name ${owner}'s server program in QIANG_MYSQLD, or move the directory away to start afresh.`,
    );
  }

  private async writeInitFile(): Promise<string> {
    const path = join(this.directory, 'init.sql');
    const user = `'qiang'@'127.0.0.1'`;
    const statements = [
      // Each start runs these, and a replica must have no transaction of its own.
      'SET sql_log_bin = 0;',
      `CREATE USER IF NOT EXISTS ${user} IDENTIFIED BY '${this.password}';`,
      `ALTER USER ${user} IDENTIFIED BY '${this.password}';`,
      `GRANT ALL ON *.* TO ${user} WITH GRANT OPTION;`,
      'CREATE DATABASE IF NOT EXISTS qiang;',
    ];
    await writeFile(path, `${statements.join('\n')}\n`, { mode: 0o600 });
    return path;
  }

  private serverArgs(flavour: Flavour, initFile: string): string[] {
    return [
      '--no-defaults',
      `--datadir=${this.dataDirectory}`,
      // Both servers refuse to serve as root unless they are told to.
      ...(process.getuid?.() === 0 ? ['--user=root'] : []),
      `--init-file=${initFile}`,
      '--bind-address=127.0.0.1',
      `--port=${this.port}`,
      // Relative to the data, because a socket's whole path may have only about 100 characters.
      '--socket=mysql.sock',
      '--pid-file=mysql.pid',
      '--skip-name-resolve',
      '--max-connections=500',
      '--performance-schema=OFF',
      '--innodb-flush-log-at-trx-commit=1',
      `--innodb-buffer-pool-size=${this.options.bufferPoolMb ?? 256}M`,
      this.redoLogArg(flavour),
      ...(flavour === 'MySQL' ? ['--sync-binlog=1', '--mysqlx=OFF'] : []),
      ...(this.options.args ?? []),
    ];
  }

  private redoLogArg(flavour: Flavour): string {
    const name = flavour === 'MySQL' ? 'innodb-redo-log-capacity' : 'innodb-log-file-size';
    return `--${name}=${this.options.redoLogMb ?? 100}M`;
  }
}
