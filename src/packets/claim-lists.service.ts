import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import type { Caller } from '../access';
import {
  Database,
  given,
  mapPage,
  type NumberedPeriodQuery,
  type Page,
  type PageQuery,
  range,
  Refusal,
  refuse,
  type Result,
  type Sql,
  toPage,
} from '../platform';
import { Claim, Packet } from './packet.entities';
import { PacketsService } from './packets.service';
import { type ClaimView, type ReceivedClaimView, settledClaimView, showsClaimsTo } from './packets.view';

@Injectable()
export class ClaimListsService {
  constructor(
    private readonly database: Database,
    private readonly packets: PacketsService,
  ) {}

  ofPacket(packetId: string, query: NumberedPeriodQuery): Promise<Result<Page<ClaimView>>> {
    return this.database.session(async (sql) =>
      (await sql.byId(Packet, packetId)) ? byPosition(sql, packetId, query) : refuse('not_found'),
    );
  }

  ofPacketFor(
    caller: Caller,
    packetId: string,
    query: NumberedPeriodQuery,
  ): Promise<Result<Page<ClaimView>>> {
    return this.database.session(async (sql) => {
      const seen = await this.packets.openTo(sql, caller, packetId);
      if (seen instanceof Refusal) return seen;
      if (!showsClaimsTo(seen.packet, caller.userId))
        return refuse('forbidden', 'Only the sender sees the claims.');
      return byPosition(sql, packetId, query);
    });
  }

  async received(userId: string, { limit, cursor = '~' }: PageQuery): Promise<Page<ReceivedClaimView>> {
    const rows = await this.database.session((sql) =>
      sql.rows<Claim & Pick<Packet, 'senderId' | 'greeting'>>(
        `SELECT c.*, p.senderId, p.greeting FROM claims c STRAIGHT_JOIN packets p ON p.id = c.packetId
         WHERE c.userId = ? AND c.entryId < ? ORDER BY c.entryId DESC LIMIT ?`,
        [userId, cursor, limit + 1],
      ),
    );
    const page = toPage(rows, limit, ({ entryId }) => entryId);
    return mapPage(page, (row) => ({
      ...settledClaimView(row),
      senderId: row.senderId,
      greeting: row.greeting,
    }));
  }
}

async function byPosition(sql: Sql, packetId: string, { limit, cursor = 0, from, to }: NumberedPeriodQuery) {
  const rows = await sql.find(Claim, {
    where: given({ packetId, position: MoreThan(cursor), claimedAt: range(from, to) }),
    order: { position: 'ASC' },
    take: limit + 1,
  });
  return mapPage(
    toPage(rows, limit, ({ position }) => position),
    settledClaimView,
  );
}
