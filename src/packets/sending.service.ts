import { Inject, Injectable } from '@nestjs/common';
import { BlockedUsers, RateLimits } from '../access';
import {
  type Answer,
  Batching,
  byId,
  type CreatingBatch,
  type IdempotencyKey,
  keyed,
  type Keyed,
  MAX_MONEY,
  present,
  Refusal,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
  type Tx,
} from '../platform';
import { Ledger } from '../wallets';
import { ClaimsRepository } from './claims.repository';
import { newPacket, type Sending } from './new-packet';
import type { Packet } from './packet.entities';
import { PacketGate } from './packet-gate';
import { MAX_CAMPAIGN_SHARES, type SendCampaignDto, type SendPacketDto } from './packets.dto';
import { PacketsRepository } from './packets.repository';
import { packetView, type PacketView, userPacketView } from './packets.view';

const BATCH_SIZE = 200;
/** This many recipients weigh as much as a packet, so that long lists cannot make a statement too large. */
const RECIPIENTS_PER_WEIGHT = 5;

interface Send extends Keyed {
  dto: SendPacketDto;
  sending: Sending;
  /** The user who asks, unless an operator does. A repeat shows them their own claim. */
  callerId?: string;
}

const senderOf = ({ sending }: Send) => sending.senderId;

type Sent = Result<Answer<PacketView>>;

/** At midnight everyone sends at once, so sends share transactions. */
@Injectable()
export class SendingService {
  private readonly open = keyed((tx, sends: Send[]) => this.openBatch(tx, sends));
  private readonly sends = this.batching.queue({
    name: 'send',
    size: BATCH_SIZE,
    weightOf: ({ dto }: Send) => 1 + (dto.recipients?.length ?? 0) / RECIPIENTS_PER_WEIGHT,
    subjectOf: senderOf,
    open: this.open,
  });
  /** A batch is answered when all its gates are open, and a campaign's can take seconds, so each goes alone. */
  private readonly campaigns = this.batching.queue({
    name: 'campaign',
    size: 1,
    subjectOf: senderOf,
    open: this.open,
  });

  constructor(
    private readonly batching: Batching,
    private readonly packets: PacketsRepository,
    private readonly claims: ClaimsRepository,
    private readonly blocked: BlockedUsers,
    private readonly limits: RateLimits,
    private readonly ledger: Ledger,
    private readonly gate: PacketGate,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async send(key: IdempotencyKey, senderId: string, dto: SendPacketDto): Promise<Sent> {
    const limited = await this.limits.countSend(senderId);
    if (limited) return limited;
    const { packetStrategy: strategy, packetMaxCount: maxCount, packetMaxAmount: maxAmount } = this.settings;
    const terms = { madeBy: 'user', visibility: 'participants', maxCount, maxAmount } as const;
    return this.sends.add({ key, dto, sending: { senderId, strategy, ...terms }, callerId: senderId });
  }

  sendCampaign(key: IdempotencyKey, dto: SendCampaignDto): Promise<Sent> {
    const { senderId } = dto;
    const strategy = dto.strategy ?? this.settings.packetStrategy;
    const limits = { maxCount: MAX_CAMPAIGN_SHARES, maxAmount: MAX_MONEY };
    const sending: Sending = { senderId, strategy, madeBy: 'operator', visibility: 'sender', ...limits };
    return this.campaigns.add({ key, dto, sending });
  }

  private async openBatch(tx: Tx, sends: Send[]): Promise<CreatingBatch<Send, PacketView>> {
    const senders = sends.map((send) => ({ userId: senderOf(send) }));
    const wallets = await this.ledger.lock(tx, senders);
    const packets: Packet[] = [];
    return {
      create: ({ dto, sending, callerId }, id) => {
        // Asked only once the key is known to be new: a 403 for a repeat would say that no money had moved.
        if (callerId !== undefined && this.blocked.has(callerId)) return refuse('blocked');
        const packet = newPacket(id, dto, sending, tx.now);
        if (packet instanceof Refusal) return packet;
        const { senderId: userId, amount } = packet;
        const { refundable } = wallets.fundsOf(userId);
        const paid = wallets.debit({ userId, amount, kind: 'packet_sent', packetId: id });
        if (paid instanceof Refusal) return paid;
        packet.toppedUp = refundable - wallets.fundsOf(userId).refundable || null;
        packets.push(packet);
        return packetView(packet, tx.now);
      },
      recall: (ids) => this.recall(tx, ids, sends),
      write: () => {
        this.packets.queueInsert(tx, packets);
        wallets.write();
        for (const packet of packets) tx.afterCommit(() => this.gate.open(packet));
      },
    };
  }

  private async recall(tx: Tx, ids: string[], sends: Send[]) {
    // The claims are read first, so that the packets' counts are never older than they are.
    const callerIds = sends.flatMap(({ callerId }) => callerId ?? []);
    const claims = await this.claims.among(tx, ids, callerIds);
    const packets = byId(await this.packets.findAll(tx, ids));
    return (id: string, { sending, callerId }: Send) => {
      const claim = claims.find((each) => each.packetId === id && each.userId === callerId);
      return userPacketView(present(packets.get(id)), tx.now, sending.senderId, claim);
    };
  }
}
