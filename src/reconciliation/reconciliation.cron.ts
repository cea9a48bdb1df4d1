import { Injectable, Logger } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import {
  type Finding,
  forEachGate,
  type GateImage,
  GateStore,
  type Inspection,
  MISSING,
  PARTITIONS,
  type Repair,
  RepairsRepository,
  RushKinds,
  type Subject,
} from '../gate';
import { Clock, Database, groupBy, ignoreOutage, RedisProof, refuse, type Result } from '../platform';

const GATES_PER_PARTITION = 200;
const READ_TIMEOUT_MS = 5_000;

export interface Run {
  /** How many gates were compared with MySQL. */
  checked: number;
  repairs: Repair[];
  /** How many were wrong or behind, and Redis refused their image. */
  unrepaired: number;
}

/**
 * Gives the gates that are in use what MySQL says, with no memory of what they were sent before. One that is only
 * behind is brought up to date. Any other difference is drift, and is listed. MySQL is never repaired from Redis.
 */
@Injectable()
export class ReconciliationCron {
  private readonly logger = new Logger(ReconciliationCron.name);

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly kinds: RushKinds,
    private readonly store: GateStore,
    private readonly repairs: RepairsRepository,
    private readonly proof: RedisProof,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async checkDue(): Promise<void> {
    await this.run(this.clock.now());
  }

  /** Also looks at gates that are not yet due a look. With a part of Redis away it mends the rest, and then refuses. */
  async runNow(): Promise<Result<Run>> {
    const { isWhole, ...run } = await this.run('all');
    if (isWhole && run.unrepaired === 0) return run;
    const cause = (await this.proof.findFlaw())?.summary ?? 'Redis failed to show a gate.';
    return refuse('try_again', `Not every gate could be read and mended. ${cause}`);
  }

  private async run(dueBy: Date | 'all'): Promise<Run & { isWhole: boolean }> {
    const startedAt = this.clock.now();
    const inspections = await Promise.all(
      PARTITIONS.map((partition) => this.inspect(partition, dueBy).catch(ignoreOutage)),
    );
    const gates = inspections.flatMap((inspected) => inspected ?? []);
    const findings: Finding[] = [];
    let unrepaired = 0;
    for (const [kind, own] of groupBy(gates, ({ kind }) => kind)) {
      // MySQL is read second, so a gate that is ahead of this reading has something that MySQL never had, or has lost.
      const ids = own.map(({ subjectId }) => subjectId);
      const images = await this.database.snapshot(
        (sql) => this.kinds.get(kind).gate.images(sql, ids),
        READ_TIMEOUT_MS,
      );
      await forEachGate(own, async (gate) => {
        const mended = await this.mend(gate, images.get(gate.subjectId)).catch(ignoreOutage);
        if (!mended) unrepaired++;
        else if (mended.finding) findings.push({ kind, subjectId: gate.subjectId, ...mended.finding });
      });
    }
    const repairs =
      findings.length === 0
        ? []
        : await this.database.session((sql) => this.repairs.record(sql, findings, startedAt));
    for (const repair of repairs) this.logger.log({ msg: 'repaired a gate', ...repair });
    return { checked: gates.length, repairs, unrepaired, isWhole: inspections.every(Boolean) };
  }

  private async inspect(partition: number, dueBy: Date | 'all'): Promise<(Subject & Inspection)[]> {
    const subjects = await this.store.watched(partition, dueBy, GATES_PER_PARTITION);
    return forEachGate(subjects, async (subject) => ({ ...subject, ...(await this.store.inspect(subject)) }));
  }

  private async mend(gate: Subject & Inspection, image: GateImage | 'direct' | undefined) {
    const finding = findingOf(gate, image);
    if (typeof image !== 'object') return this.store.drop(gate).then(() => ({ finding }));
    // A busy gate is about to get a newer image with its outcomes. Given one sooner, it would count those wins twice.
    const isBehind = !gate.isBusy && (gate.version ?? Infinity) < image.version;
    const wasMissing = (finding || isBehind) && (await this.store.push(gate, image, gate.version));
    if (image.isOver) await this.store.stopWatching(gate);
    // A request or another worker may have made the gate since it was inspected, and lists that itself.
    return { finding: finding === MISSING && !wasMissing ? undefined : finding };
  }
}

function findingOf(
  gate: Subject & Inspection,
  image: GateImage | 'direct' | undefined,
): Pick<Finding, 'finding' | 'action'> | undefined {
  const { version, terms, flaw } = gate;
  const drift = (finding: string) => ({ finding, action: 'rebuilt' as const });
  if (typeof image !== 'object')
    return version === undefined
      ? undefined
      : { finding: `MySQL had no such ${gate.kind}`, action: 'dropped' };
  if (flaw) return drift(flaw);
  if (version === undefined) return image.isOver ? undefined : MISSING;
  if (version > image.version)
    return drift(`the version was ${version} in Redis and ${image.version} in MySQL`);
  if (version === image.version && terms !== JSON.stringify(image.terms))
    return drift('the terms and counters in Redis were not those in MySQL');
  return undefined;
}
