import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { RateLimits } from '../../access';
import { WebhooksService } from '../../events';
import { forEachGate, GateStore } from '../../gate';
import { Chores, chunks, Database, present } from '../../platform';
import type { Renaming } from './anonymise';
import { Erasure, STAGES } from './erasure.entity';
import { ErasuresRepository } from './erasures.repository';
import { type MentioningTable, MENTIONS, searchFor } from './mentions';
import { MentionsRepository } from './mentions.repository';
import { PersonalRowsRepository, subjectsIn } from './personal-rows.repository';

const STEP_TIMEOUT_MS = 30_000;
const ROWS_PER_COMMIT = 20;
const AT_ONCE = 10;
const DIGEST_LIFE_MS = 86_400_000;

/** Takes an erased user out of Redis and of the tables that must be searched. Any step may be done twice. */
@Injectable()
export class ErasureSweepCron {
  constructor(
    private readonly database: Database,
    private readonly chores: Chores,
    private readonly erasures: ErasuresRepository,
    private readonly rows: PersonalRowsRepository,
    private readonly mentions: MentionsRepository,
    private readonly gates: GateStore,
    private readonly limits: RateLimits,
    private readonly webhooks: WebhooksService,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    await this.chores.pace(async () => {
      const running = await this.database.session((sql) => this.erasures.running(sql, AT_ONCE));
      for (const erasure of running) await this.step(erasure);
      return running.length > 0;
    });
  }

  @Cron(CronExpression.EVERY_HOUR, { waitForCompletion: true })
  async forgetDigests(): Promise<void> {
    await this.database.session((sql) =>
      this.erasures.forgetDigests(sql, new Date(sql.now.getTime() - DIGEST_LIFE_MS)),
    );
  }

  /** Returns the erasure as it is afterwards. */
  async step(erasure: Erasure): Promise<Erasure> {
    const { id, stage } = erasure;
    if (stage === 'done') return erasure;
    // Its own row may show before the renamed rows on another shard do.
    if (stage === STAGES[0]) await this.database.outwaitCommits();
    const renaming = { userId: present(erasure.userId), alias: present(erasure.alias) };
    if (stage === 'redis')
      await this.database.session((sql) => this.rows.eraseLate(sql, renaming.userId, erasure.createdAt));
    const position =
      stage === 'redis' ? await this.clearRedis(renaming) : await this.rewriteNext(stage, erasure, renaming);
    const next = position === undefined ? present(STAGES[STAGES.indexOf(stage) + 1]) : stage;
    return this.database.session(async (sql) => {
      const ending = next === 'done' && { userId: null, alias: null, finishedAt: sql.now };
      await this.erasures.advance(sql, erasure, {
        stage: next,
        position: position ?? erasure.firstId,
        ...ending,
      });
      return present(await this.erasures.find(sql, id));
    });
  }

  /** Its subjects have all ended, so their gates can go whole. */
  private async clearRedis({ userId, alias }: Renaming): Promise<undefined> {
    const parts = await this.database.session((sql) => this.rows.partsOf(sql, alias), STEP_TIMEOUT_MS);
    // A quota has no gate.
    const { rejected = [], quota: _, ...subjects } = subjectsIn(parts);
    for (const [kind, ids] of Object.entries(subjects)) await this.drop(kind, [...ids, ...rejected]);
    await this.limits.forget(userId);
    await this.webhooks.withdrawJobs((event) => JSON.stringify(event).includes(JSON.stringify(userId)));
  }

  private async drop(kind: string, ids: string[]): Promise<void> {
    await forEachGate(ids, (subjectId) => this.gates.drop({ kind, subjectId }));
  }

  /** Returns where to go on, or nothing at the table's end. */
  private async rewriteNext(
    table: MentioningTable,
    { id, position, createdAt, lastEventSeq, hasFound }: Erasure,
    renaming: Renaming,
  ) {
    const search = { ...searchFor(renaming.userId, renaming.alias), createdAt, lastEventSeq };
    const { keys, end } = await this.database.session(
      (sql) => this.mentions.scan(sql, table, position, search),
      STEP_TIMEOUT_MS,
    );
    if (table === 'packets') await this.drop('packet', keys.map(String));
    for (const some of chunks(keys, ROWS_PER_COMMIT)) {
      await this.database.transaction(async (tx) => {
        for (const key of some) {
          const row = await this.mentions.read(tx, table, key, search, 'FOR UPDATE');
          if (!row) continue;
          const columns = MENTIONS[table].rewrite(row, renaming);
          await this.mentions.write(tx, table, key, columns);
          // The search also finds rows in which something only looks like the id.
          if (!hasFound && JSON.stringify(columns).includes(renaming.alias))
            await this.erasures.noteFind(tx, id);
        }
      }, STEP_TIMEOUT_MS);
    }
    return end;
  }
}
