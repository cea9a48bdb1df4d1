import { Injectable } from '@nestjs/common';
import type { Caller } from '../access';
import {
  Database,
  idsOf,
  indexBy,
  mapPage,
  type NumberedPeriodQuery,
  type Page,
  type PageQuery,
  type PeriodQuery,
  Refusal,
  refuse,
  type Result,
  RowWaits,
  type Sql,
  type Tx,
} from '../platform';
import { isFor } from './audience';
import { ClaimsRepository } from './claims.repository';
import type { Packet } from './packet.entities';
import { PacketGate } from './packet-gate';
import type { EditPacketDto } from './packets.dto';
import { type DuePacket, PacketsRepository } from './packets.repository';
import {
  type ClaimView,
  packetView,
  type PacketView,
  receivedClaimView,
  type ReceivedClaimView,
  settledClaimView,
  showsClaimsTo,
  userPacketView,
} from './packets.view';

@Injectable()
export class PacketsService {
  constructor(
    private readonly database: Database,
    private readonly packets: PacketsRepository,
    private readonly claims: ClaimsRepository,
    private readonly rowWaits: RowWaits,
    private readonly gate: PacketGate,
  ) {}

  find(id: string): Promise<Result<PacketView>> {
    return this.database.session(async (sql) => {
      const packet = await this.packets.find(sql, id);
      return packet ? packetView(packet, sql.now) : refuse('not_found');
    });
  }

  findFor(caller: Caller, id: string): Promise<Result<PacketView>> {
    return this.database.session(async (sql) => {
      const seen = await this.openTo(sql, caller, id);
      return seen instanceof Refusal ? seen : userPacketView(seen.packet, sql.now, caller.userId, seen.claim);
    });
  }

  list(query: PeriodQuery): Promise<Page<PacketView>> {
    return this.database.session(async (sql) =>
      mapPage(await this.packets.page(sql, {}, query), (packet) => packetView(packet, sql.now)),
    );
  }

  listSent(userId: string, query: PageQuery): Promise<Page<PacketView>> {
    return this.database.session(async (sql) => {
      const page = await this.packets.pageOfSender(sql, userId, query);
      const claims = await this.claims.among(sql, idsOf(page.items), [userId]);
      const own = indexBy(claims, ({ packetId }) => packetId);
      return mapPage(page, (packet) => userPacketView(packet, sql.now, userId, own.get(packet.id)));
    });
  }

  listClaims(id: string, query: NumberedPeriodQuery): Promise<Result<Page<ClaimView>>> {
    return this.database.session(async (sql) => {
      if (!(await this.packets.find(sql, id))) return refuse('not_found');
      return mapPage(await this.claims.pageOfPacket(sql, id, query), settledClaimView);
    });
  }

  listClaimsFor(caller: Caller, id: string, query: NumberedPeriodQuery): Promise<Result<Page<ClaimView>>> {
    return this.database.session(async (sql) => {
      const seen = await this.openTo(sql, caller, id);
      if (seen instanceof Refusal) return seen;
      if (!showsClaimsTo(seen.packet, caller.userId))
        return refuse('forbidden', 'Only the sender sees the claims.');
      return mapPage(await this.claims.pageOfPacket(sql, id, query), settledClaimView);
    });
  }

  async listReceived(userId: string, query: PageQuery): Promise<Page<ReceivedClaimView>> {
    const page = await this.database.session((sql) => this.claims.pageOfUser(sql, userId, query));
    return mapPage(page, receivedClaimView);
  }

  edit(id: string, { challenge }: EditPacketDto): Promise<Result<PacketView>> {
    return this.change(id, (packet, tx) => {
      packet.challengedAt = challenge ? (packet.challengedAt ?? tx.now) : null;
      this.queueTerms(tx, packet);
      return packetView(packet, tx.now);
    });
  }

  /** Brings the end forward to now, which closes the gate and makes the packet due. */
  endNow(id: string): Promise<Result<DuePacket>> {
    return this.change(id, (packet, tx) => {
      if (packet.status === 'open' && packet.endsAt > tx.now) {
        packet.endsAt = tx.now;
        if (packet.startsAt > tx.now) packet.startsAt = tx.now;
        this.queueTerms(tx, packet);
      }
      return { id, recipientBytes: packet.recipients?.length ?? 0 };
    });
  }

  /** A packet is open to its sender, to whoever may claim it, and to whoever did. */
  private async openTo(sql: Sql, { userId, groups }: Caller, id: string) {
    // The claim is read first, so that the packet's counts are never older than it.
    const claim = await this.claims.find(sql, id, userId);
    const packet = await this.packets.find(sql, id);
    if (!packet) return refuse('not_found');
    return claim || packet.senderId === userId || isFor(packet, userId, groups)
      ? { packet, claim }
      : refuse('not_a_recipient');
  }

  private change<T>(id: string, change: (packet: Packet, tx: Tx) => T): Promise<Result<T>> {
    return this.rowWaits.change(id, () =>
      this.database.transaction(async (tx) => {
        const [packet] = await this.packets.lock(tx, [id]);
        return packet ? change(packet, tx) : refuse('not_found');
      }),
    );
  }

  private queueTerms(tx: Tx, packet: Packet): void {
    packet.version++;
    this.packets.queueUpdate(tx, [packet], ['startsAt', 'endsAt', 'challengedAt', 'version']);
    tx.afterCommit(() => this.gate.push(packet));
  }
}
