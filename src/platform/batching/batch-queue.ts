import { setTimeout as sleep } from 'node:timers/promises';
import { present, sum } from '../collections';
import type { Database } from '../database/database';
import type { WhenBusy } from '../database/sql';
import { Outage } from '../refusal';
import { currentSpan, failureOf, isTracing, resumeTrace } from '../telemetry/tracing';
import type { BatchKind } from './batch';
import { Batcher } from './batcher';
import { type RowWaits, WhileUsed } from './row-waits';
import { CROWD, Home, isOpen, type Place, SharedTransaction } from './shared-transaction';

/** With two, one batch is prepared and answered while MySQL commits the other. */
const BATCHES_AT_ONCE = 2;
const MAX_OWN_QUEUES = 4;
/** A subject keeps its own queue through pauses this long, since its row is likely to be busy again. */
const OWN_QUEUE_LINGER_MS = 100;
const FIRST_PAUSE_MS = 5;
/** Most rows are free again at once, and then a queue of their own would only make batches smaller. */
const TRIES_BEFORE_OWN_QUEUE = 2;
const LONGEST_PAUSE_MS = 250;

export interface Limits {
  /** A member is turned away if this many wait for their first try, or for the row that it needs. */
  maxWaiting: number;
  /** A member is turned away if its transaction has not begun after this long. */
  patienceMs: number;
}

const USUAL_LIMITS: Limits = { maxWaiting: 5_000, patienceMs: 5_000 };

/** Members of one subject that stay together and in order. */
interface Party<Member, Out> {
  places: Place<Member, Out>[];
  deadlineMs: number;
  isNew?: boolean;
}

interface OwnQueue<Member, Out> {
  batcher: Batcher<Party<Member, Out>, void>;
  parties: number;
  linger: NodeJS.Timeout;
}

/**
 * Gathers the members of one kind of work into shared transactions, and answers each after the commit.
 *
 * A transaction waits for a subject's row only if all its members need it, or a common one. The shared queue
 * skips a row that someone else has locked. Its members come back after a pause, and then move to a queue of
 * the subject's own, unless too many have one. So a row that stays locked holds up nobody but its own members.
 */
export class BatchQueue<Member, Out> {
  private readonly transaction: SharedTransaction<Member, Out>;
  private readonly shared: Batcher<Party<Member, Out>, void>;
  private readonly own = new Map<string, OwnQueue<Member, Out>>();
  /** The parties that wait for their first try. Those that come back do not count, or one row could fill the queue. */
  private newParties = 0;
  /** The parties that wait for a row, by queue id, whether they are pausing, queued or in MySQL. */
  private readonly waiters = new WhileUsed(() => undefined);

  constructor(
    private readonly database: Database,
    private readonly rowWaits: RowWaits,
    private readonly kind: BatchKind<Member, Out>,
  ) {
    this.transaction = new SharedTransaction(database, rowWaits, kind);
    this.shared = this.newBatcher((commit) => commit('skip'));
  }

  /** Throws `Outage` if the member is turned away, or if it is not known to be committed. */
  async add(member: Member, limits?: Limits): Promise<Out> {
    return (await this.addAll([member], limits))[0] as Out;
  }

  /** The members must have one subject. They are decided in order. */
  addAll(members: Member[], limits = USUAL_LIMITS): Promise<Out[]> {
    const places: Place<Member, Out>[] = members.map((member) => ({ member, home: undefined }));
    return isTracing() ? this.settleInSpans(places, limits) : this.settle(places, limits);
  }

  /** Each traced member has a span of its own, from joining the queue to its outcome. */
  private settleInSpans(places: Place<Member, Out>[], limits: Limits): Promise<Out[]> {
    const { traceOf } = this.kind;
    const name = `batch ${this.kind.name}`;
    for (const place of places)
      place.span = traceOf
        ? resumeTrace(traceOf(place.member), name, 'internal')
        : currentSpan()?.child(name);
    const settling = this.settle(places, limits);
    settling.then(
      () => places.forEach(({ span }) => span?.end()),
      (error: unknown) => places.forEach(({ span }) => span?.end(failureOf(error))),
    );
    return settling;
  }

  private async settle(places: Place<Member, Out>[], { maxWaiting, patienceMs }: Limits): Promise<Out[]> {
    const { member: first } = present(places[0]);
    const subjectId = this.kind.subjectOf?.(first) ?? '';
    const deadlineMs = performance.now() + patienceMs;
    const home = this.database.isSharded ? await this.homeOf(first) : undefined;
    if (home) for (const place of places) place.home = home;
    // Only a batch in a queue of the subject's own may wait for its row, and so take it last.
    const isCrowd = this.kind.openUnlocked && places.length >= CROWD;
    if (!this.ownQueue(subjectId, isCrowd)) {
      if (this.newParties >= maxWaiting) throw crowded();
      this.newParties++;
      await this.shared.add({ places, deadlineMs, isNew: true });
    }
    if (places.some(isOpen)) {
      const queueId = this.queueIdOf(subjectId);
      if (this.waiters.usersOf(queueId) >= maxWaiting) throw crowded();
      await this.waiters.use(queueId, () =>
        this.rowWaits.during(subjectId, () => this.waitForRow(subjectId, places, deadlineMs)),
      );
    }

    const outcomes: Out[] = [];
    let awaited: Promise<unknown> | undefined;
    for (const place of places) {
      const ending = present(place.ending);
      if ('error' in ending) throw ending.error;
      if (ending.followedUp !== awaited) await (awaited = ending.followedUp);
      outcomes.push(ending.outcome);
    }
    return outcomes;
  }

  private async waitForRow(subjectId: string, places: Place<Member, Out>[], deadlineMs: number) {
    for (let tries = 0, pauseMs = 0; places.some(isOpen); tries++) {
      if (performance.now() >= deadlineMs) throw new Outage('Work waited too long for MySQL');
      if (pauseMs > 0) await sleep(pauseMs);
      pauseMs = Math.min(2 * pauseMs || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      const party = { places: places.filter(isOpen), deadlineMs };
      const own = this.ownQueue(subjectId, tries >= TRIES_BEFORE_OWN_QUEUE);
      await (own ? join(own, party) : this.shared.add(party));
    }
  }

  private async homeOf(member: Member): Promise<Home | undefined> {
    const subjectId = await this.kind.homeOf?.(member);
    return subjectId === undefined
      ? undefined
      : { subjectId, shard: this.database.dialect.shardOf(subjectId) };
  }

  private queueIdOf(subjectId: string): string {
    return this.kind.commonRowOf?.(subjectId) ?? subjectId;
  }

  private ownQueue(subjectId: string, mayCreate = false): OwnQueue<Member, Out> | undefined {
    const queueId = this.queueIdOf(subjectId);
    if (this.own.has(queueId)) return this.own.get(queueId);
    if (!mayCreate || !this.kind.subjectOf || this.own.size >= MAX_OWN_QUEUES) return undefined;
    const own: OwnQueue<Member, Out> = {
      batcher: this.newBatcher((commit) => this.rowWaits.batch(queueId, commit)),
      parties: 0,
      linger: setTimeout(() => own.parties === 0 && this.own.delete(queueId), OWN_QUEUE_LINGER_MS).unref(),
    };
    this.own.set(queueId, own);
    return own;
  }

  private newBatcher(run: (commit: (whenBusy: WhenBusy) => Promise<void>) => Promise<void>) {
    const { size, weightOf } = this.kind;
    return new Batcher<Party<Member, Out>, void>(
      async (parties) => {
        this.newParties -= sum(parties, ({ isNew }) => (isNew ? 1 : 0));
        await run(async (whenBusy) => {
          const nowMs = performance.now();
          const places = parties.flatMap(({ places, deadlineMs }) => (nowMs < deadlineMs ? places : []));
          if (places.length > 0) await this.transaction.run(places, whenBusy);
        });
        return [];
      },
      {
        lanes: BATCHES_AT_ONCE,
        size,
        groupOf: this.database.isSharded ? ({ places }) => places[0]?.home?.shard : undefined,
        weightOf: ({ places }) => (weightOf ? sum(places, ({ member }) => weightOf(member)) : places.length),
      },
    );
  }
}

const crowded = () => new Outage('Too much work waits for MySQL');

async function join<Member, Out>(own: OwnQueue<Member, Out>, party: Party<Member, Out>) {
  own.parties++;
  try {
    await own.batcher.add(party);
  } finally {
    if (--own.parties === 0) own.linger.refresh();
  }
}
