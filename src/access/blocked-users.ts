import { Inject, Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Database, ROLE, type Role } from '../platform';
import type { Block } from './blocklist.entities';

/** How long a change takes at most to reach every process. */
export const BLOCK_DELAY_MS = 1_000;
const POLL_MS = BLOCK_DELAY_MS / 4;
const PAGE_SIZE = 10_000;

/** This process's copy of the blocklist. It follows MySQL alone, and stands as it is while MySQL is away. */
@Injectable()
export class BlockedUsers implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger(BlockedUsers.name);
  private readonly userIds = new Set<string>();
  private lastNumber = 0;
  private polling = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    @Inject(ROLE) private readonly role: Role,
  ) {}

  has(userId: string): boolean {
    return this.userIds.has(userId);
  }

  async onModuleInit(): Promise<void> {
    if (this.role === 'worker') return;
    await this.catchUp();
    this.timer = setInterval(() => void this.poll(), POLL_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /** Calls may overlap: each change is applied once, and in order. */
  async catchUp(): Promise<void> {
    let changes: Omit<Block, 'createdAt'>[];
    do {
      changes = await this.database.session((sql) =>
        sql.rows('SELECT userId, number, state FROM blocks WHERE number > ? ORDER BY number LIMIT ?', [
          this.lastNumber,
          PAGE_SIZE,
        ]),
      );
      for (const { userId, number, state } of changes) {
        if (number <= this.lastNumber) continue;
        this.lastNumber = number;
        if (state === 'blocked') this.userIds.add(userId);
        else this.userIds.delete(userId);
      }
    } while (changes.length === PAGE_SIZE);
  }

  private async poll(): Promise<void> {
    if (this.polling) return;
    this.polling = true;
    await this.catchUp().catch((error: unknown) => this.logger.error(error));
    this.polling = false;
  }
}
