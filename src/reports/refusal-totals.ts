import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { Batcher, Database, ignoreOutage, isId, present, type Sql } from '../platform';
import { RefusalsRepository } from './refusals.repository';
import { SubjectsRepository } from './subjects.repository';

const FLUSH_INTERVAL_MS = 2_000;
/** Of subjects between two flushes, since a request may name any id. */
const MAX_SUBJECTS = 10_000;

/** Counts each subject's refusals in memory, and adds them to MySQL now and then. A total is never too high. */
@Injectable()
export class RefusalTotals implements OnModuleInit, BeforeApplicationShutdown {
  private readonly counts = new Map<string, Record<string, number>>();
  private readonly flushes = new Batcher<void, void>(() => this.write().then(() => []), {
    lanes: 1,
    size: Infinity,
  });
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly refusals: RefusalsRepository,
    private readonly subjects: SubjectsRepository,
  ) {}

  count(subjectId: string, code: string): void {
    const counts = this.counts.get(subjectId);
    if (counts) counts[code] = (counts[code] ?? 0) + 1;
    else if (this.counts.size < MAX_SUBJECTS && isId(subjectId)) this.counts.set(subjectId, { [code]: 1 });
  }

  /** By code, the most frequent first. A report calls `flush` before its snapshot. */
  totalsOf(sql: Sql, subjectIds: string[]): Promise<Record<string, number>> {
    return this.refusals.totalsOf(sql, subjectIds);
  }

  flush(): Promise<void> {
    return this.flushes.add().catch(ignoreOutage);
  }

  onModuleInit(): void {
    this.timer = setInterval(() => void this.flush(), FLUSH_INTERVAL_MS);
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.flush();
  }

  /** If the read fails, the counts wait for the next flush. A write that fails may have happened, so it is not repeated. */
  private async write(): Promise<void> {
    const ids = [...this.counts.keys()];
    if (ids.length === 0) return;
    const known = await this.database.session((sql) => this.subjects.among(sql, ids));
    const rows = [...known.keys()].flatMap((subjectId) =>
      Object.entries(present(this.counts.get(subjectId))).map(([code, count]) => ({
        subjectId,
        code,
        count,
      })),
    );
    for (const id of ids) this.counts.delete(id);
    if (rows.length > 0) await this.database.transaction((tx) => this.refusals.queueAdd(tx, rows));
  }
}
