import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Database } from '../platform';
import { DrawService } from './draw.service';
import { type DrawWork, RafflesRepository } from './raffles.repository';

/**
 * How many raffles a worker takes at once. Two draws fit into its memory, and a large one then leaves room for the small
 * ones. Beacons are counted apart, so that a drand that does not answer holds up only the raffles that wait for it.
 */
const AT_ONCE: Record<DrawWork, number> = { tickets: 2, beacon: 4 };
const DRAWS_PER_RUN = 200;

/** Starts and resumes the draws that are due. It needs only MySQL, and drand. */
@Injectable()
export class DrawsCron implements OnModuleDestroy {
  private readonly logger = new Logger(DrawsCron.name);
  private readonly running = {
    tickets: new Map<string, Promise<void>>(),
    beacon: new Map<string, Promise<void>>(),
  };
  private readonly stopping = new AbortController();

  constructor(
    private readonly database: Database,
    private readonly raffles: RafflesRepository,
    private readonly draws: DrawService,
  ) {}

  /** Runs may overlap, and each takes the places that are free. */
  @Cron(CronExpression.EVERY_SECOND)
  async run(): Promise<void> {
    await Promise.all([
      this.runDue('tickets', (id) => this.draws.advance(id, this.stopping.signal)),
      this.runDue('beacon', (id) => this.draws.fetchBeacon(id)),
    ]);
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.all([...this.running.tickets.values(), ...this.running.beacon.values()]);
  }

  private async runDue(work: DrawWork, step: (id: string) => Promise<void>): Promise<void> {
    const running = this.running[work];
    const due = (await this.database.session((sql) => this.raffles.due(sql, work, DRAWS_PER_RUN))).values();
    const takeInTurn = async () => {
      for (const id of due) {
        if (running.has(id) || this.stopping.signal.aborted) continue;
        const run = step(id).catch((error: unknown) => this.logger.error(error));
        running.set(id, run);
        await run;
        running.delete(id);
      }
    };
    await Promise.all(Array.from({ length: Math.max(AT_ONCE[work] - running.size, 0) }, takeInTurn));
  }
}
