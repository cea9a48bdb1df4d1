import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { dialectOf } from './dialect';

const SYNC_INTERVAL_MS = 10_000;
/** It names a row, so that on Vitess one shard answers and not each vtgate by its own clock. */
const TIME = "SELECT UTC_TIMESTAMP(3) AS `now` FROM event_cursors WHERE name = 'sequencer'";

/** MySQL's time, without a round trip, so that all processes agree on it whatever their own clocks say. */
@Injectable()
export class Clock implements OnModuleInit, OnModuleDestroy {
  private offsetMs = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly source: DataSource) {}

  now(): Date {
    return new Date(Date.now() + this.offsetMs);
  }

  async onModuleInit(): Promise<void> {
    await this.sync();
    // While MySQL is away the last offset stands.
    this.timer = setInterval(() => void this.sync().catch(() => undefined), SYNC_INTERVAL_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /** MySQL read its clock between sending and receiving. The offset moves only as far as that proves. */
  private async sync(): Promise<void> {
    const sentMs = Date.now();
    const [{ now }] = await this.source.query<[{ now: Date }]>(dialectOf(this.source).expand(TIME));
    this.offsetMs = Math.min(Math.max(this.offsetMs, now.getTime() - Date.now()), now.getTime() - sentMs);
  }
}
