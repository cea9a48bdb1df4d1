import { Injectable } from '@nestjs/common';
import {
  Database,
  distinct,
  groupBy,
  mapPage,
  type PageQuery,
  present,
  sortedBy,
  sum,
  toPage,
} from '../platform';
import { SubjectsRepository } from '../reports';
import { SHED } from './attempt.entity';
import { AttemptsRepository, type Refusals } from './attempts.repository';
import { type AttemptsView, attemptView } from './attempts.view';

/** Of each of the two tables. Only a bot has more in a week. */
const MAX_ROWS = 2_000;
const SHED_SHOWN = 20;

@Injectable()
export class AttemptsService {
  constructor(
    private readonly database: Database,
    private readonly attempts: AttemptsRepository,
    private readonly subjects: SubjectsRepository,
  ) {}

  /** Settlement stores its own rejections, also those that come after a 202, so they are added here. */
  list(userId: string, { cursor = '~', limit }: PageQuery): Promise<AttemptsView> {
    return this.database.session(async (sql) => {
      const [noted, rejected, shed] = await Promise.all([
        this.attempts.ofUser(sql, userId, MAX_ROWS),
        this.attempts.rejectionsOf(sql, userId, MAX_ROWS),
        this.attempts.ofUser(sql, SHED, SHED_SHOWN),
      ]);
      const ids = distinct([...noted, ...rejected, ...shed].map(({ subjectId }) => subjectId));
      const subjects = await this.subjects.among(sql, ids);
      // A tap that found nothing free was answered as a miss.
      const isMiss = ({ subjectId, code }: Refusals) =>
        code === 'sold_out' && subjects.get(subjectId)?.kind === 'rain';
      const rows = merged([...noted, ...rejected.filter((row) => !isMiss(row))]).filter(
        ({ id }) => id < cursor,
      );
      const view = (row: Refusals) => attemptView(row, subjects.get(row.subjectId));
      return {
        ...mapPage(
          toPage(rows, limit, ({ id }) => id),
          view,
        ),
        shed: shed.map(view),
      };
    });
  }
}

/** One row for each subject and code, the latest first. */
function merged(rows: Refusals[]): Refusals[] {
  const groups = groupBy(sortedBy(rows, ({ id }) => id).reverse(), (row) => `${row.subjectId} ${row.code}`);
  return [...groups.values()].map((group) => ({
    ...present(group[0]),
    count: sum(group, ({ count }) => count),
    firstAt: new Date(Math.min(...group.map(({ firstAt }) => firstAt.getTime()))),
  }));
}
