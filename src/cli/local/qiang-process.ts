import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ManagedProcess } from './managed-process';

const MAIN = join(__dirname, '../../main.js');
const COMMAND_TIMEOUT_MS = 120_000;

type Environment = Record<string, string | undefined>;

export interface QiangProcessOptions {
  role: 'all' | 'api' | 'worker';
  /** Its settings. Unless they name a `PORT`, each start takes a new one. */
  env: Environment;
  /** More arguments for `qiang serve`. */
  args?: string[];
  nodeArgs?: string[];
}

export interface CommandResult {
  /** Null if a signal ended the command. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** `qiang serve` as a child process, for the tests, the benchmark and the drill. */
export class QiangProcess extends ManagedProcess {
  url = '';

  constructor(private readonly options: QiangProcessOptions) {
    super();
  }

  get role(): QiangProcessOptions['role'] {
    return this.options.role;
  }

  async start(): Promise<this> {
    const { role, env, args = [], nodeArgs = [] } = this.options;
    const [line] = await this.launch({
      program: process.execPath,
      args: [...nodeArgs, MAIN, 'serve', '--role', role, ...args],
      env: isolated({ PORT: '0', ...env }),
      ready: /^\{.*"msg":"listening".*\n/m,
    });
    this.url = (JSON.parse(line) as { url: string }).url;
    return this;
  }
}

/** Runs a `qiang` command to its end. A failure is a result like any other. */
export function runQiang(args: string[], env: Environment, cwd?: string): Promise<CommandResult> {
  return new Promise((resolve) => {
    const options = { env: isolated(env), cwd, timeout: COMMAND_TIMEOUT_MS };
    const child = execFile(process.execPath, [MAIN, ...args], options, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

/** Settings in the caller's shell, such as a real `WEBHOOK_URL`, must not reach a throw-away Qiang. */
function isolated(env: Environment): Environment {
  return { PATH: process.env.PATH, ...env };
}
