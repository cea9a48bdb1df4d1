import { Injectable } from '@nestjs/common';
import { Journal, outwaitJournals, seal } from '../../gate';
import {
  Answer,
  Clock,
  Database,
  erasureDigestOf,
  idFloor,
  ignoreOutage,
  newAlias,
  newId,
  type Obstacle,
  Refusal,
  refuse,
  refuseAliases,
  type Result,
  Sql,
  Tx,
  withDeadline,
} from '../../platform';
import { addToBacklog, subjectsOf } from '../../reconciliation';
import { Ledger } from '../../wallets';
import { ErasureSweepCron } from './erasure-sweep.cron';
import { Erasure, STAGES } from './erasure.entity';
import { ErasuresRepository } from './erasures.repository';
import { MentionsRepository } from './mentions.repository';
import { PersonalRowsRepository, subjectsIn } from './personal-rows.repository';
import { erasureView, ErasureView } from './users.view';

const RENAME_TIMEOUT_MS = 60_000;
/** The request does this much of the sweep itself, and leaves the rest to the workers. */
const WAIT_MS = 2_000;
/** However slow the sweep is, the caller hears of the erasure by then, and not after it has hung up. */
const ANSWER_MS = 8_000;
/** A row may commit this long after the time in its id. */
const COMMIT_LAG_MS = 10_000;

const WHY: Record<Obstacle, string> = {
  blocked: 'is blocked',
  balance: 'has money in their wallet',
  open_order: 'has an order or a top-up that awaits payment',
  money_owed: 'is owed a refund or a payout',
  live_part: 'has a part in a sale, promotion, packet or rain that has not ended',
};

/** Gives a user's rows a random alias in one transaction, so that every sum stays right at every moment. */
@Injectable()
export class ErasuresService {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly erasures: ErasuresRepository,
    private readonly rows: PersonalRowsRepository,
    private readonly mentions: MentionsRepository,
    private readonly sweep: ErasureSweepCron,
    private readonly ledger: Ledger,
    private readonly journal: Journal,
  ) {}

  async erase(userId: string): Promise<Result<Answer<ErasureView>>> {
    const ofAlias = refuseAliases('userId', [userId]);
    if (ofAlias) return ofAlias;
    const askedAt = this.clock.now();
    // The user may have an entry there, and so may others whom a seal would turn away.
    await outwaitJournals(this.journal, askedAt);
    const refusal = await this.database.session(
      (sql) => this.whyNot(sql, userId, askedAt),
      RENAME_TIMEOUT_MS,
    );
    if (refusal) return refusal;

    const erasure = await this.database.transaction(
      (tx) => this.rename(tx, userId, askedAt),
      RENAME_TIMEOUT_MS,
    );
    if (erasure instanceof Refusal) return erasure;
    const leftMs = Math.max(askedAt.getTime() + ANSWER_MS - this.clock.now().getTime(), 0);
    const swept = await withDeadline(this.sweepForAWhile(erasure), leftMs, 'The sweep').catch(ignoreOutage);
    const view = erasureView(swept ?? erasure);
    if (view.status === 'not_found') return refuse('not_found', 'Nothing that is stored names this user.');
    return view.finishedAt ? new Answer(200, view) : new Answer(202, view, `/v1/admin/erasures/${view.id}`);
  }

  async find(id: string): Promise<Result<ErasureView>> {
    const erasure = await this.database.session((sql) => this.erasures.find(sql, id));
    return erasure ? erasureView(erasure) : refuse('not_found');
  }

  private async rename(tx: Tx, userId: string, askedAt: Date): Promise<Result<Erasure>> {
    const [alias, digest] = [newAlias(), erasureDigestOf(userId)];
    await this.ledger.lockOrCreate(tx, [{ userId }]);
    const changed = await this.rows.erase(tx, userId, alias);
    await this.closeBooks(tx, alias);
    const [createdAt, lastEventSeq] = [this.clock.now(), await this.mentions.lastEventSeq(tx)];
    // The user may have done something since the first look, under either name by now. All is rolled back then.
    const refusal = (await this.rows.hasNewRows(tx, userId))
      ? refusalFor(['live_part'])
      : await this.whyNot(tx, alias, askedAt);
    if (refusal) return refusal;

    const earlier = await this.erasures.latestWith(tx, digest);
    if (earlier && !earlier.finishedAt && changed === 0) return earlier;
    const searched = earlier?.finishedAt ? earlier : undefined;
    const erasure = {
      ...{
        id: newId(createdAt),
        userId,
        alias,
        digest,
        lastEventSeq,
        createdAt,
        finishedAt: null,
        stage: STAGES[0],
      },
      hasFound: changed > 0 || Boolean(earlier?.hasFound),
      position: String(searched?.lastEventSeq ?? ''),
      firstId: searched ? idFloor(new Date(searched.createdAt.getTime() - COMMIT_LAG_MS)) : '',
    };
    this.erasures.queueInsert(tx, [erasure]);
    return erasure;
  }

  /** Seals what the user took part in, and has it audited again. */
  private async closeBooks(tx: Tx, alias: string): Promise<void> {
    const parts = await this.rows.partsOf(tx, alias);
    const quota = await this.rows.limitingAmong(tx, parts.quota ?? []);
    await seal(tx, Object.values(subjectsIn({ ...parts, quota })).flat());
    await addToBacklog(tx, subjectsOf({ ...parts, wallet: [alias] }));
  }

  /** It takes at least a step for each stage, or a client that repeats a finished erasure might never be told so. */
  private async sweepForAWhile(erasure: Erasure): Promise<Erasure> {
    const endMs = performance.now() + WAIT_MS;
    for (let steps = 0; !erasure.finishedAt && (steps < STAGES.length || performance.now() < endMs); steps++)
      erasure = await this.sweep.step(erasure);
    return erasure;
  }

  private async whyNot(sql: Sql, userId: string, askedAt: Date): Promise<Refusal | undefined> {
    const reasons = await this.rows.obstaclesOf(sql, userId, askedAt);
    return reasons.length > 0 ? refusalFor(reasons) : undefined;
  }
}

function refusalFor(found: Obstacle[]): Refusal {
  const reasons = (Object.keys(WHY) as Obstacle[]).filter((reason) => found.includes(reason));
  return new Refusal('invalid_state', {
    detail: `The user ${reasons.map((reason) => WHY[reason]).join(', and ')}.`,
    reasons,
  });
}
