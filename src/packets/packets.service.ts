import { Inject, Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import type { Caller } from '../access';
import {
  type Answer,
  Database,
  Idempotency,
  type IdempotencyKey,
  indexBy,
  mapPage,
  MAX_MONEY,
  newestFirst,
  type Page,
  type PageQuery,
  type PeriodQuery,
  present,
  Refusal,
  refuse,
  type Result,
  SETTINGS,
  type Settings,
  type Sql,
  type Tx,
} from '../platform';
import { Ledger } from '../wallets';
import { isFor } from './audience';
import { newPacket, type Sending } from './new-packet';
import { Claim, Packet } from './packet.entities';
import { PacketGate } from './packet-gate';
import {
  type EditPacketDto,
  MAX_CAMPAIGN_SHARES,
  type SendCampaignDto,
  type SendPacketDto,
} from './packets.dto';
import { packetView, type PacketView, userPacketView } from './packets.view';

@Injectable()
export class PacketsService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly ledger: Ledger,
    private readonly gate: PacketGate,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  send(key: IdempotencyKey, senderId: string, dto: SendPacketDto): Promise<Result<Answer<PacketView>>> {
    const { packetStrategy: strategy, packetMaxCount: maxCount, packetMaxAmount: maxAmount } = this.settings;
    const sending: Sending = { senderId, strategy, visibility: 'participants', maxCount, maxAmount };
    return this.idempotency.once(key, {
      create: (tx, id) => this.create(tx, id, dto, sending),
      find: async (sql, id) => {
        const claim = await sql.findOneBy(Claim, { packetId: id, userId: senderId });
        return userPacketView(present(await sql.byId(Packet, id)), sql.now, senderId, claim);
      },
    });
  }

  sendCampaign(key: IdempotencyKey, dto: SendCampaignDto): Promise<Result<Answer<PacketView>>> {
    const sending: Sending = {
      senderId: dto.senderId,
      strategy: dto.strategy ?? this.settings.packetStrategy,
      visibility: 'sender',
      maxCount: MAX_CAMPAIGN_SHARES,
      maxAmount: MAX_MONEY,
    };
    return this.idempotency.once(key, {
      create: (tx, id) => this.create(tx, id, dto, sending),
      find: async (sql, id) => packetView(present(await sql.byId(Packet, id)), sql.now),
    });
  }

  find(id: string): Promise<Result<PacketView>> {
    return this.database.session(async (sql) => {
      const packet = await sql.byId(Packet, id);
      return packet ? packetView(packet, sql.now) : refuse('not_found');
    });
  }

  findFor(caller: Caller, id: string): Promise<Result<PacketView>> {
    return this.database.session(async (sql) => {
      const seen = await this.openTo(sql, caller, id);
      return seen instanceof Refusal ? seen : userPacketView(seen.packet, sql.now, caller.userId, seen.claim);
    });
  }

  /** A packet is open to its sender, to whoever may claim it, and to whoever did. */
  async openTo(
    sql: Sql,
    { userId, groups }: Caller,
    id: string,
  ): Promise<Result<{ packet: Packet; claim: Claim | null }>> {
    // The claim is read first, so that the packet's counts are never older than it.
    const claim = await sql.findOneBy(Claim, { packetId: id, userId });
    const packet = await sql.byId(Packet, id);
    if (!packet) return refuse('not_found');
    return claim || packet.senderId === userId || isFor(packet, userId, groups)
      ? { packet, claim }
      : refuse('not_a_recipient');
  }

  list(query: PeriodQuery): Promise<Page<PacketView>> {
    return this.database.session(async (sql) =>
      mapPage(await newestFirst(sql, Packet, {}, query), (packet) => packetView(packet, sql.now)),
    );
  }

  listSent(userId: string, query: PageQuery): Promise<Page<PacketView>> {
    return this.database.session(async (sql) => {
      const page = await newestFirst(sql, Packet, { senderId: userId }, query);
      const claims = await sql.findBy(Claim, {
        packetId: In(page.items.map(({ id }) => id)),
        userId,
      });
      const own = indexBy(claims, ({ packetId }) => packetId);
      return mapPage(page, (packet) => userPacketView(packet, sql.now, userId, own.get(packet.id)));
    });
  }

  edit(id: string, { challenge }: EditPacketDto): Promise<Result<PacketView>> {
    return this.database.transaction(async (tx) => {
      const packet = await tx.lockOne(Packet, id);
      if (!packet) return refuse('not_found');
      packet.challengedAt = challenge ? (packet.challengedAt ?? tx.now) : null;
      packet.version++;
      await tx.update(Packet, [packet], ['challengedAt', 'version']);
      tx.afterCommit(() => this.gate.push(packet));
      return packetView(packet, tx.now);
    });
  }

  private async create(
    tx: Tx,
    id: string,
    dto: SendPacketDto,
    sending: Sending,
  ): Promise<Result<PacketView>> {
    const packet = newPacket(id, dto, sending, tx.now);
    if (packet instanceof Refusal) return packet;
    await tx.insert(Packet, [packet]);
    const { senderId: userId, amount } = packet;
    const paid = await this.ledger.debit(tx, { userId, amount, kind: 'packet_sent', packetId: id });
    if (paid instanceof Refusal) return paid;
    tx.afterCommit(() => this.gate.open(packet));
    return packetView(packet, tx.now);
  }
}
