import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Counter } from 'prom-client';
import type { Tx } from '../platform';
import type { Ticket } from './ticket.entities';

/** The most tickets that get their turns in one transaction. */
export const TURNS_PER_BATCH = 500;
/** Tickets that are read beyond those that can be served, since some will have left or be passed over. */
export const SPARE_TURNS = 50;

/** In how many milliseconds a line's next batch of turns is due, or nothing if it can wait for its cron. */
export type NextTurns = number | undefined;

const turns = new Counter({
  name: 'qiang_ticket_turns_total',
  help: 'Tickets and places whose turn came: offered, called, passed_over, or withdrawn by then.',
  labelNames: ['outcome'],
});

export function countTurn(tx: Tx, { state }: Ticket): void {
  tx.afterCommit(() => turns.inc({ outcome: state }));
}

/** Moves each line on in a loop of its own, so that neither a long line nor a locked row holds up another. */
@Injectable()
export class TurnLoops implements OnModuleDestroy {
  private readonly logger = new Logger(TurnLoops.name);
  private readonly running = new Map<string, Promise<unknown>>();
  private isStopping = false;

  /** Starts a loop for each line that has none. It needs only MySQL, and any number of workers may run one at once. */
  start(lineIds: string[], giveTurns: (lineId: string) => Promise<NextTurns>): void {
    for (const id of lineIds.filter((each) => !this.running.has(each))) {
      const loop = this.loop(() => giveTurns(id)).catch((error: unknown) => this.logger.error(error));
      this.running.set(
        id,
        loop.then(() => this.running.delete(id)),
      );
    }
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    await Promise.all(this.running.values());
  }

  private async loop(giveTurns: () => Promise<NextTurns>): Promise<void> {
    while (!this.isStopping) {
      const inMs = await giveTurns();
      if (inMs === undefined) return;
      if (inMs > 0) await sleep(inMs);
    }
  }
}
