import { type ChildProcess, spawn } from 'node:child_process';
import { afterExit } from './after-exit';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 60_000;
const MAX_LOG_CHARS = 1_000_000;
const QUOTED_LOG_CHARS = 3_000;

/** The exit code, or the signal that ended the process. */
export type Exit = number | NodeJS.Signals;

export interface Launch {
  program: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** The user and the group to run it as. */
  uid?: number;
  /** What the program prints once it accepts connections. */
  ready: RegExp;
}

/** A server that runs as a child of this process, and never outlives it. */
export abstract class ManagedProcess {
  /** The end of what it has printed since its last start. */
  logs = '';
  /** Settles when the process that was last started has ended. */
  exited: Promise<Exit> = Promise.resolve(0);
  private child?: ChildProcess;

  /** Resolves once the server accepts connections. It may be called again after a stop or a kill. */
  abstract start(): Promise<this>;

  /** Undefined while it is not running. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Asks it to shut down, and kills it if that takes too long. */
  async stop(): Promise<Exit> {
    this.thaw();
    this.child?.kill('SIGTERM');
    const deadline = setTimeout(() => this.signalGroup('SIGKILL'), STOP_TIMEOUT_MS);
    return this.exited.finally(() => clearTimeout(deadline));
  }

  kill(): Promise<Exit> {
    this.signalGroup('SIGKILL');
    return this.exited;
  }

  freeze(): void {
    this.signalGroup('SIGSTOP');
  }

  thaw(): void {
    this.signalGroup('SIGCONT');
  }

  /** Resolves with the match of `ready` in the program's output. */
  protected async launch({ program, args, env, uid, ready }: Launch): Promise<RegExpExecArray> {
    if (this.child) throw new Error(`${program} is already running.`);
    // In a process group of its own, the terminal's Ctrl-C does not stop it before those who depend on it.
    const child = spawn(program, args, {
      env,
      uid,
      gid: uid,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.adopt(child);
    const match = await this.waitForOutput(child, ready);
    if (match) return match;
    await this.kill();
    throw new Error(`${program} did not start:\n${this.logs.slice(-QUOTED_LOG_CHARS)}`);
  }

  private adopt(child: ChildProcess): void {
    this.child = child;
    this.logs = '';
    child.on('error', (error) => this.log(error.message));
    child.stdout?.setEncoding('utf8').on('data', (text: string) => this.log(text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => this.log(text));
    const cancelKill = child.pid ? afterExit('kill', '-s', 'KILL', '--', `-${child.pid}`) : undefined;
    this.exited = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        cancelKill?.();
        this.child = undefined;
        resolve(signal ?? code ?? 0);
      });
    });
  }

  private waitForOutput(child: ChildProcess, pattern: RegExp): Promise<RegExpExecArray | null> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(deadline);
        child.stdout?.off('data', look);
        child.stderr?.off('data', look);
        resolve(pattern.exec(this.logs));
      };
      const look = () => pattern.test(this.logs) && finish();
      const deadline = setTimeout(finish, START_TIMEOUT_MS);
      child.stdout?.on('data', look);
      child.stderr?.on('data', look);
      child.once('close', finish);
    });
  }

  private log(text: string): void {
    this.logs += text;
    if (this.logs.length > 2 * MAX_LOG_CHARS) this.logs = this.logs.slice(-MAX_LOG_CHARS);
  }

  protected signalGroup(signal: NodeJS.Signals): void {
    if (!this.pid) return;
    try {
      process.kill(-this.pid, signal);
    } catch (error) {
      // It has ended, and the news has not reached this process yet.
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}
