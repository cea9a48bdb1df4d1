import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Batcher, Clock, Database, distinct, groupBy, ignoreOutage, Outage } from '../../platform';
import { nameOf, type Subject } from '../entry';
import { RushKinds } from '../rush-kind';
import { forEachGate, GateStore } from '../store/gate-store';
import { type Finding, MISSING, RepairsRepository } from '../store/repairs.repository';

const REMEMBERED = 50_000;
const MAX_WAITING = 20_000;
/** As in `gate.lua`. A gate that went because nobody asked it is no repair. */
const IDLE_LIFE_MS = 3_600_000;

/**
 * Fills a gate that a request found missing or stale. That is one row's read and one push, however many winners the
 * subject has. It remembers the subjects that need none: an id is only handed out after its commit, so one that is
 * unknown stays unknown.
 */
@Injectable()
export class GateLoader {
  private readonly ungated = new LRUCache<string, 'unknown' | 'direct'>({ max: REMEMBERED });
  private readonly loads = new Batcher((subjects: Subject[]) => this.loadAll(subjects), {
    lanes: 2,
    size: 500,
  });

  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly kinds: RushKinds,
    private readonly store: GateStore,
    private readonly repairs: RepairsRepository,
  ) {}

  whyUngated(subject: Subject): 'unknown' | 'direct' | undefined {
    return this.ungated.get(nameOf(subject));
  }

  async load(subject: Subject): Promise<void> {
    if (this.loads.waiting >= MAX_WAITING) throw new Outage('Too much work waits for MySQL');
    await this.loads.add(subject);
  }

  private async loadAll(subjects: Subject[]): Promise<void[]> {
    const startedAt = this.clock.now();
    const findings: Finding[] = [];
    for (const [kind, own] of groupBy(subjects, ({ kind }) => kind)) {
      const ids = distinct(own.map(({ subjectId }) => subjectId));
      const images = await this.database.session((sql) => this.kinds.get(kind).gate.images(sql, ids));
      await forEachGate(ids, async (subjectId) => {
        const [subject, image = 'unknown'] = [{ kind, subjectId }, images.get(subjectId)];
        if (typeof image === 'string') return void this.ungated.set(nameOf(subject), image);
        const wasMissing = await this.store.push(subject, image).catch(ignoreOutage);
        const mayHaveExpired = image.isOver || Math.abs(image.opensAtMs - startedAt.getTime()) > IDLE_LIFE_MS;
        if (wasMissing && !mayHaveExpired) findings.push({ ...subject, ...MISSING });
      });
    }
    if (findings.length > 0)
      await this.database.session((sql) => this.repairs.record(sql, findings, startedAt)).catch(ignoreOutage);
    return [];
  }
}
