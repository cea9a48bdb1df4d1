import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import { LEASE_MS } from '../gate';
import { TicketsRepository } from '../lines';
import { Database, present } from '../platform';
import { numbersAfter } from './ranks';
import type { Room } from './room.entity';
import { RoomsRepository } from './rooms.repository';

const MAX_ROOMS = 100;
/** A megabyte for each room. Someone who shares a bit with a caller is only looked up for nothing. */
const BITS = 2 ** 23;
const IDLE_LIFE_MS = 60_000;
const RENEWAL_GAP_MS = 50;
const RANKS_PER_READ = 1_000;

/** This process's copy of who has had a turn in a room. Times are by its own monotonic clock. */
interface Copy {
  room: Room;
  bits: Uint8Array;
  throughRank: number;
  leaseEndsAtMs: number;
}

/**
 * Knows for sure who has bought nothing in a room, so that they can be refused from memory although a winner's repeat
 * needs no pass. Only those who were called can buy. A process may rely on its list of them for a lease's length from
 * when it began to read it, because no process takes a pass until that long after it first saw the call committed.
 */
@Injectable()
export class CalledUsers {
  private readonly logger = new Logger(CalledUsers.name);
  private readonly copies = new LRUCache<string, Copy>({
    max: MAX_ROOMS,
    ttl: IDLE_LIFE_MS,
    ttlAutopurge: true,
  });
  /** For each room, when this process first saw each of the latest ranks reached. */
  private readonly sightings = new LRUCache<string, [rank: number, atMs: number][]>({ max: 5_000 });
  private readonly renewing = new Set<string>();
  private readonly oneAtATime = pLimit(1);
  private readonly readRoom = this.database.batchedFind((sql, ids) => this.rooms.findAll(sql, ids));

  constructor(
    private readonly database: Database,
    private readonly rooms: RoomsRepository,
    private readonly tickets: TicketsRepository,
  ) {}

  /** The room, if it is certain that this user has not been able to buy there. */
  roomIfUncalled(roomId: string, userId: string): Room | undefined {
    const copy = this.copies.get(roomId);
    const leftMs = (copy?.leaseEndsAtMs ?? 0) - performance.now();
    if (leftMs < LEASE_MS / 2) this.renew(roomId);
    const bit = crc32(userId) % BITS;
    return copy && leftMs > 0 && (present(copy.bits[bit >> 3]) & (1 << (bit & 7))) === 0
      ? copy.room
      : undefined;
  }

  /** Call it with a row that was just read outside any transaction. */
  noteSeen({ id, reachedRank }: Room): void {
    const [seen, nowMs] = [this.sightings.get(id) ?? [], performance.now()];
    if (reachedRank > (seen.at(-1)?.[0] ?? 0)) seen.push([reachedRank, nowMs]);
    while ((seen[1]?.[1] ?? nowMs) < nowMs - LEASE_MS) seen.shift();
    this.sightings.set(id, seen);
  }

  /** Afterwards every process that refuses from memory knows that this rank was called. */
  async outwaitLeases(roomId: string, rank: number): Promise<void> {
    const [, seenAtMs = performance.now()] =
      this.sightings.get(roomId)?.find(([reached]) => reached >= rank) ?? [];
    const leftMs = seenAtMs + LEASE_MS - performance.now();
    if (leftMs > 0) await sleep(leftMs);
  }

  private renew(roomId: string): void {
    if (this.renewing.has(roomId)) return;
    this.renewing.add(roomId);
    void this.takeLease(roomId)
      .catch((error: unknown) => {
        // The MySQL that answers next may have lost commits, and have called others.
        this.copies.delete(roomId);
        this.logger.error(error);
      })
      .then(() => setTimeout(() => this.renewing.delete(roomId), RENEWAL_GAP_MS).unref());
  }

  private async takeLease(roomId: string): Promise<void> {
    const startedAtMs = performance.now();
    const room = present(await this.readRoom(roomId));
    this.noteSeen(room);
    const last = this.copies.get(roomId);
    const copy =
      last && last.throughRank <= room.reachedRank
        ? last
        : { room, bits: new Uint8Array(BITS / 8), throughRank: 0, leaseEndsAtMs: 0 };
    while (copy.throughRank < room.reachedRank) await this.oneAtATime(() => this.addNextRanks(copy, room));
    copy.leaseEndsAtMs = startedAtMs + LEASE_MS;
    this.copies.set(roomId, copy);
  }

  private async addNextRanks(copy: Copy, room: Room): Promise<void> {
    const count = Math.min(room.reachedRank - copy.throughRank, RANKS_PER_READ);
    const numbers = numbersAfter(room, copy.throughRank, count);
    const tickets = await this.database.session((sql) => this.tickets.withNumbers(sql, room.id, numbers));
    for (const bit of tickets.map(({ userId }) => crc32(userId) % BITS))
      copy.bits[bit >> 3] = present(copy.bits[bit >> 3]) | (1 << (bit & 7));
    copy.throughRank += count;
  }
}
