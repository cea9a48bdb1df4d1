import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Chores, Database } from '../platform';
import { AttemptsRepository } from './attempts.repository';

/** Deletes the attempts that are over seven days old, whatever `RETENTION_DAYS` says. */
@Injectable()
export class AttemptPurgeCron {
  constructor(
    private readonly database: Database,
    private readonly chores: Chores,
    private readonly attempts: AttemptsRepository,
  ) {}

  @Cron(CronExpression.EVERY_5_SECONDS, { waitForCompletion: true })
  async run(): Promise<void> {
    await this.chores.paceAlone('attempts', () => this.database.session((sql) => this.attempts.purge(sql)));
  }
}
