import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { In, MoreThan, type Repository } from 'typeorm';
import type { WinnerSource, WinRow } from '../gate';
import {
  given,
  type NumberedPeriodQuery,
  type PageQuery,
  pairsIn,
  range,
  type Sql,
  toPage,
  type Tx,
} from '../platform';
import { Claim, type Packet } from './packet.entities';

export type Claimant = Pick<Claim, 'packetId' | 'userId'>;

export const nameOfClaimant = ({ packetId, userId }: Claimant) => `${packetId}:${userId}`;

@Injectable()
export class ClaimsRepository implements WinnerSource {
  readonly holders = { from: 'claims FORCE INDEX (one_per_user)', column: 'packetId' };

  @InjectRepository(Claim) private readonly claims!: Repository<Claim>;

  queueInsert(tx: Tx, claims: Claim[]): void {
    tx.queueInsert(Claim, claims);
  }

  find(sql: Sql, packetId: string, userId: string): Promise<Claim | null> {
    return sql.use(this.claims).findOneBy({ packetId, userId });
  }

  async among(sql: Sql, packetIds: string[], userIds: string[]): Promise<Claim[]> {
    if (packetIds.length === 0) return [];
    return sql.use(this.claims).findBy({ packetId: In(packetIds), userId: In(userIds) });
  }

  async findAll(sql: Sql, claimants: Claimant[]): Promise<Claim[]> {
    if (claimants.length === 0) return [];
    const [condition, values] = pairsIn(claimants, 'packetId', 'userId');
    return sql.rows(`SELECT * FROM claims FORCE INDEX (one_per_user) WHERE ${condition}`, values);
  }

  winsAfter(sql: Sql, packetId: string, position: string | number, limit: number): Promise<WinRow[]> {
    return sql.rows(
      'SELECT userId, 1 AS weight, position AS `cursor` FROM claims WHERE packetId = ? AND position > ? ORDER BY position LIMIT ?',
      [packetId, Number(position), limit],
    );
  }

  async pageOfPacket(sql: Sql, packetId: string, { limit, cursor = 0, from, to }: NumberedPeriodQuery) {
    const where = given({ packetId, position: MoreThan(cursor), claimedAt: range(from, to) });
    const rows = await sql.use(this.claims).find({ where, order: { position: 'ASC' }, take: limit + 1 });
    return toPage(rows, limit, ({ position }) => position);
  }

  async pageOfUser(sql: Sql, userId: string, { limit, cursor = '~' }: PageQuery) {
    const rows = await sql.rows<Claim & Pick<Packet, 'senderId' | 'greeting'>>(
      `SELECT c.*, p.senderId, p.greeting FROM claims c STRAIGHT_JOIN packets p ON p.id = c.packetId
       WHERE c.userId = ? AND c.entryId < ? ORDER BY c.entryId DESC LIMIT ?`,
      [userId, cursor, limit + 1],
    );
    return toPage(rows, limit, ({ entryId }) => entryId);
  }
}
