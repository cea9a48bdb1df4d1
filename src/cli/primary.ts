import { Logger } from '@nestjs/common';
import cluster, { type Worker } from 'node:cluster';
import { once } from 'node:events';
import { gatherMetricsForChildren } from '../operations/metrics';
import { JsonLogger, type Role, type Settings, SetupError } from '../platform';
import type { Serving } from './serve';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 10_000;
/** If a child lived this long, the back-off for its replacement starts again from the shortest. */
const SOUND_AFTER_MS = 30_000;

/** Keeps some processes serving one port. Each runs the same command, and sends its URL once it listens. */
export class Primary implements Pick<Serving, 'close'> {
  private readonly logger = new Logger('Qiang');
  private readonly children = new Set<Worker>();
  private phase: 'starting' | 'serving' | 'closing' = 'starting';

  constructor(private readonly settings: Settings) {}

  /** Fails if any child cannot start. That is a mistake in the setup, which a restart would not mend. */
  async start(processes: number, role: Role): Promise<void> {
    Logger.overrideLogger(new JsonLogger(this.settings.logLevel));
    // Round robin hands a busy child one connection per turn of its loop. This way it can drain the queue.
    cluster.schedulingPolicy = cluster.SCHED_NONE;
    gatherMetricsForChildren();
    const url = await this.allListening(processes);
    if (this.phase === 'closing') return;
    this.phase = 'serving';
    this.logger.log({ msg: 'listening', url, role, processes });
  }

  async close(): Promise<void> {
    this.phase = 'closing';
    const exits = [...this.children].map((child) => once(child, 'exit'));
    for (const child of this.children) child.process.kill('SIGTERM');
    await Promise.all(exits);
  }

  private allListening(processes: number): Promise<string> {
    return new Promise((resolve, reject) => {
      let listening = 0;
      for (let index = 0; index < processes; index++) {
        this.fork(FIRST_BACKOFF_MS)
          .on('message', ({ url }: { url?: string }) => url && ++listening === processes && resolve(url))
          .on(
            'exit',
            () => this.phase === 'starting' && reject(new SetupError('A process could not start.')),
          );
      }
    });
  }

  private fork(backoffMs: number): Worker {
    const startedAtMs = performance.now();
    const child = cluster.fork();
    this.children.add(child);
    child.on('error', (error) => this.logger.error(error));
    return child.on('exit', (code, signal) => {
      this.children.delete(child);
      if (this.phase !== 'serving') return;
      const waitMs = performance.now() - startedAtMs > SOUND_AFTER_MS ? FIRST_BACKOFF_MS : backoffMs;
      this.logger.warn({ msg: 'restarting a process', child: child.process.pid, code, signal, waitMs });
      setTimeout(
        () => this.phase === 'serving' && this.fork(Math.min(2 * waitMs, LONGEST_BACKOFF_MS)),
        waitMs,
      );
    });
  }
}
