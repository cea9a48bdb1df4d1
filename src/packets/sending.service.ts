import { Inject, Injectable } from '@nestjs/common';
import { UserLane } from '../access';
import {
  Answer,
  Batcher,
  Idempotency,
  type IdempotencyKey,
  MAX_MONEY,
  present,
  Refusal,
  type Result,
  SETTINGS,
  type Settings,
  type Tx,
} from '../platform';
import { Ledger } from '../wallets';
import { newPacket, type Sending } from './new-packet';
import { Claim, Packet } from './packet.entities';
import { PacketGate } from './packet-gate';
import { MAX_CAMPAIGN_SHARES, type SendCampaignDto, type SendPacketDto } from './packets.dto';
import { packetView, type PacketView, userPacketView } from './packets.view';

const BATCH_SIZE = 100;
/** Beyond this many, sends queue in the users' lane, which bounds their number and their wait. */
const MAX_WAITING = 4 * BATCH_SIZE;

interface Send {
  key: IdempotencyKey;
  dto: SendPacketDto;
  sending: Sending;
}

type Sent = Result<Answer<PacketView>>;

@Injectable()
export class SendingService {
  private readonly batches = new Batcher((sends: Send[]) => this.sendTogether(sends), {
    lanes: 2,
    size: BATCH_SIZE,
  });

  constructor(
    private readonly idempotency: Idempotency,
    private readonly lane: UserLane,
    private readonly ledger: Ledger,
    private readonly gate: PacketGate,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** At midnight everyone sends at once, so sends share a transaction. If one is not plain, each goes alone. */
  async send(key: IdempotencyKey, senderId: string, dto: SendPacketDto): Promise<Sent> {
    const { packetStrategy: strategy, packetMaxCount: maxCount, packetMaxAmount: maxAmount } = this.settings;
    const send: Send = {
      key,
      dto,
      sending: { senderId, strategy, visibility: 'participants', maxCount, maxAmount },
    };
    // Lists of recipients could make a shared statement too large.
    const sent =
      dto.recipients || this.batches.waiting >= MAX_WAITING ? undefined : await this.batches.add(send);
    return sent ? new Answer(201, sent) : this.lane.run(() => this.sendAlone(send, senderId));
  }

  sendCampaign(key: IdempotencyKey, dto: SendCampaignDto): Promise<Sent> {
    const { senderId } = dto;
    const strategy = dto.strategy ?? this.settings.packetStrategy;
    const limits = { maxCount: MAX_CAMPAIGN_SHARES, maxAmount: MAX_MONEY };
    return this.sendAlone({ key, dto, sending: { senderId, strategy, visibility: 'sender', ...limits } });
  }

  private async sendTogether(sends: Send[]): Promise<(PacketView | undefined)[]> {
    const keys = sends.map(({ key }) => key);
    return (await this.idempotency.allNew(keys, (tx, ids) => this.create(tx, ids, sends))) ?? [];
  }

  /** A repeat shows `viewerId` their own claim. Operators have none. */
  private sendAlone(send: Send, viewerId?: string): Promise<Sent> {
    return this.idempotency.once(send.key, {
      create: async (tx, id) => {
        const created = await this.create(tx, [id], [send]);
        return created instanceof Refusal ? created : present(created[0]);
      },
      find: async (sql, id) => {
        const claim = viewerId ? await sql.findOneBy(Claim, { packetId: id, userId: viewerId }) : null;
        return userPacketView(present(await sql.byId(Packet, id)), sql.now, send.sending.senderId, claim);
      },
    });
  }

  private async create(tx: Tx, ids: string[], sends: Send[]): Promise<Result<PacketView[]>> {
    const packets: Packet[] = [];
    for (const [index, { dto, sending }] of sends.entries()) {
      const packet = newPacket(present(ids[index]), dto, sending, tx.now);
      if (packet instanceof Refusal) return packet;
      packets.push(packet);
    }
    await tx.insert(Packet, packets);
    const paid = await this.ledger.debit(
      tx,
      packets.map(({ id, senderId, amount }) => ({
        userId: senderId,
        amount,
        kind: 'packet_sent',
        packetId: id,
      })),
    );
    if (paid instanceof Refusal) return paid;
    for (const packet of packets) tx.afterCommit(() => this.gate.open(packet));
    return packets.map((packet) => packetView(packet, tx.now));
  }
}
