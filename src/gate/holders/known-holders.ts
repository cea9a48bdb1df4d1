import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import { Batcher, Database, groupBy, keysetPages, type Sql } from '../../platform';
import type { Subject } from '../entry';
import { type Holder, RushKinds, type WinRow } from '../rush-kind';
import type { GateImage } from '../store/gate-image';
import { holdersAmong } from './holders.repository';
import { LEASE_MS, leaseLengthMs } from './lease';

/** This many refusals in a second make a crowd, for which a lease is less work than looking each user up. */
const CROWD = 20;
const RENEWAL_GAP_MS = 50;
/** After finding a subject open. Each look locks its row for a moment, which a rush needs for itself. */
const OPEN_GAP_MS = 500;
const MAX_SUBJECTS = 1_000;
/** Over all subjects. That many take about 100 MB. */
const MAX_HOLDERS = 4_000_000;
const IDLE_LIFE_MS = 60_000;
const WINS_PER_PAGE = 2_000;
const MAX_WAITING = 20_000;

/** This process's copy of who has won in a subject. Times are by its own monotonic clock. */
interface Copy {
  kind: string;
  /** Checksums of their ids. A stranger who shares one is only looked up for nothing. */
  holders: Set<number>;
  winWeight: number;
  cursor: WinRow['cursor'];
  lease?: { terms: object; endsAtMs: number; soldOutUntilMs: number };
}

type Reading = { image: GateImage; now: Date; startedAtMs: number } | 'open' | 'busy';

const checksumOf = (userId: string) => crc32(userId) | 0;
const nameOfHolder = ({ subjectId, userId }: Holder) => `${subjectId}:${userId}`;

/**
 * Knows for sure who holds nothing, which Redis cannot: a gate that was rolled back looks healthy. While a crowd is
 * refused at a shut subject, the answer comes from memory, under a lease. Otherwise it comes from a batched read.
 */
@Injectable()
export class KnownHolders {
  private readonly logger = new Logger(KnownHolders.name);
  private readonly refusals = new LRUCache<string, { count: number }>({ max: MAX_SUBJECTS, ttl: 1_000 });
  private readonly copies = new LRUCache<string, Copy>({
    max: MAX_SUBJECTS,
    maxSize: MAX_HOLDERS + MAX_SUBJECTS,
    ttl: IDLE_LIFE_MS,
    ttlAutopurge: true,
  });
  private readonly renewing = new Set<string>();
  private readonly oneAtATime = pLimit(1);
  private readonly readings = new Batcher((subjects: Subject[]) => this.readShut(subjects), {
    lanes: 1,
    size: 200,
  });
  private readonly lookUp = this.database.batchedRead(
    (sql, users: (Subject & Holder)[]) => this.findHolders(sql, users),
    MAX_WAITING,
  );

  constructor(
    private readonly database: Database,
    private readonly kinds: RushKinds,
  ) {}

  /** The subject's terms, if it is certain that nothing is left and that this user holds nothing. */
  soldOutFor<Terms>(subject: Subject, userId: string): Terms | undefined {
    const lease = this.leaseFor(subject, userId);
    return lease && performance.now() < lease.soldOutUntilMs ? (lease.terms as Terms) : undefined;
  }

  /** For a user whom the gate refuses. */
  mayHold(user: Subject & Holder): false | Promise<boolean> {
    if (this.leaseFor(user, user.userId)) return false;
    this.noteRefusal(user);
    return this.lookUp(user);
  }

  noteRefusal(subject: Subject): void {
    const tally = this.refusals.get(subject.subjectId);
    if (!tally) this.refusals.set(subject.subjectId, { count: 1 });
    else if (++tally.count >= CROWD) this.renew(subject);
  }

  /** The lease under which this user is known to hold nothing. */
  private leaseFor(subject: Subject, userId: string): Copy['lease'] {
    const copy = this.copies.get(subject.subjectId);
    if (copy?.kind !== subject.kind || !copy.lease) return undefined;
    const leftMs = copy.lease.endsAtMs - performance.now();
    if (leftMs <= 0 || copy.holders.has(checksumOf(userId))) return undefined;
    if (leftMs < LEASE_MS / 2) this.renew(subject);
    return copy.lease;
  }

  private renew({ kind, subjectId }: Subject): void {
    if (this.renewing.has(subjectId)) return;
    this.renewing.add(subjectId);
    void this.takeLease({ kind, subjectId })
      .catch((error: unknown) => {
        // The MySQL that answers next may have lost commits, and have other winners.
        this.copies.delete(subjectId);
        this.logger.error(error);
      })
      .then((found) =>
        setTimeout(
          () => this.renewing.delete(subjectId),
          found === 'open' ? OPEN_GAP_MS : RENEWAL_GAP_MS,
        ).unref(),
      );
  }

  private async takeLease(subject: Subject): Promise<'open' | 'busy' | void> {
    const reading = await this.readings.add(subject);
    if (typeof reading === 'string') return reading;
    const { image, now, startedAtMs } = reading;
    const last = this.copies.get(subject.subjectId);
    const copy: Copy =
      last && last.winWeight <= image.winWeight
        ? last
        : { kind: subject.kind, holders: new Set(), winWeight: 0, cursor: '' };
    if (copy.winWeight < image.winWeight) await this.oneAtATime(() => this.addNewWins(subject, copy));
    // A win whose id sorts before the cursor was passed over, so the next copy starts afresh.
    if (copy.winWeight < image.winWeight) return void this.copies.delete(subject.subjectId);

    const endOf = (untilMs: number) => startedAtMs + leaseLengthMs(untilMs, now);
    const endsAtMs = endOf(image.shutUntilMs);
    copy.lease = { terms: image.terms, endsAtMs, soldOutUntilMs: endOf(image.soldOutUntilMs) };
    // The cache takes a new size only with a new value.
    this.copies.set(subject.subjectId, { ...copy }, { size: copy.holders.size + 1 });
  }

  private async addNewWins({ kind, subjectId }: Subject, copy: Copy): Promise<void> {
    const { winners } = this.kinds.get(kind);
    const read = (after: Copy['cursor']) =>
      this.database.session((sql) => winners.winsAfter(sql, subjectId, after, WINS_PER_PAGE));
    for await (const page of keysetPages(copy.cursor, WINS_PER_PAGE, read, ({ cursor }) => cursor))
      for (const { userId, weight, cursor } of page) {
        copy.holders.add(checksumOf(userId));
        copy.winWeight += weight;
        copy.cursor = cursor;
      }
  }

  /** The lock puts each reading wholly before or after a change. A subject whose row is busy gets no lease this time. */
  private readShut(subjects: Subject[]): Promise<Reading[]> {
    const startedAtMs = performance.now();
    return this.database.transaction(async (tx) => {
      tx.whenBusy = 'skip';
      const readings = new Map<Subject, Reading>();
      for (const [kind, own] of groupBy(subjects, ({ kind }) => kind)) {
        const ids = own.map(({ subjectId }) => subjectId);
        const images = await this.kinds.get(kind).gate.lockImages(tx, ids);
        for (const subject of own) {
          const image = images.get(subject.subjectId);
          const isShut = typeof image === 'object' && leaseLengthMs(image.shutUntilMs, tx.now) > 0;
          if (isShut && image.winWeight <= MAX_HOLDERS)
            readings.set(subject, { image, now: tx.now, startedAtMs });
        }
      }
      return subjects.map(
        (subject) => readings.get(subject) ?? (tx.skipped.has(subject.subjectId) ? 'busy' : 'open'),
      );
    });
  }

  private async findHolders(sql: Sql, users: (Subject & Holder)[]): Promise<boolean[]> {
    const byKind = [...groupBy(users, ({ kind }) => kind)];
    const found = await Promise.all(
      byKind.map(([kind, own]) => holdersAmong(sql, this.kinds.get(kind).winners, own)),
    );
    const names = new Set(found.flat().map(nameOfHolder));
    return users.map((user) => names.has(nameOfHolder(user)));
  }
}
