import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import {
  type DuePacket,
  type Packet,
  PacketClosingService,
  PacketsRepository,
  PacketsService,
} from '../packets';
import { type Batch, Batching, byId, Database, idsOf, newId, present, Refusal, type Tx } from '../platform';
import { RefundIssuer } from './refund-issuer';

const BATCH_SIZE = 250;
/** Long lists of recipients weigh more, so that their transaction ends in time. */
const RECIPIENT_BYTES_PER_WEIGHT = 8_000;
const MAX_BATCHES_PER_RUN = 1_000;

/** Gives what is left of a packet back to its sender. Any number of workers may run it at once. */
@Injectable()
export class PacketExpiryCron {
  private readonly expiries = this.batching.queue({
    name: 'expire-packet',
    size: BATCH_SIZE,
    weightOf: ({ recipientBytes }: DuePacket) => 1 + recipientBytes / RECIPIENT_BYTES_PER_WEIGHT,
    subjectOf: ({ id }) => id,
    homeOf: ({ id }) => id,
    open: (tx, due) => this.open(tx, due),
  });
  private readonly heldUp = this.batching.heldUpWork();

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly packets: PacketsRepository,
    private readonly closing: PacketClosingService,
    private readonly packetsService: PacketsService,
    private readonly issuer: RefundIssuer,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    for (let batch = 0; batch < MAX_BATCHES_PER_RUN; batch++) {
      const due = await this.database.session((sql) =>
        this.packets.due(sql, this.heldUp.subjectIds, BATCH_SIZE),
      );
      await this.heldUp.waitFor(this.refund(due));
      if (due.length < BATCH_SIZE) return;
    }
  }

  async expireNow(id: string) {
    const due = await this.packetsService.endNow(id);
    if (due instanceof Refusal) return due;
    await Promise.all(this.refund([due]).values());
    return this.packetsService.find(id);
  }

  private refund(due: DuePacket[]): Map<string, Promise<void>> {
    const honoured = this.closing.honourClaimsInFlight(idsOf(due));
    return new Map(
      due.map((packet) => [packet.id, honoured(packet.id).then(() => this.expiries.add(packet))]),
    );
  }

  private async open(tx: Tx, due: DuePacket[]): Promise<Batch<DuePacket, void>> {
    const locked = await this.packets.lock(tx, idsOf(due));
    const open = locked.filter(({ status }) => status === 'open');
    const senders = open.map(({ id, senderId }) => ({ id, userId: senderId }));
    await this.issuer.skipBusyWallets(tx, senders);
    const packets = byId(locked);
    const expiring = new Set<Packet>();
    return {
      decide({ id }) {
        const packet = present(packets.get(id));
        if (packet.status === 'open') expiring.add(packet);
      },
      write: () => {
        this.closing.expire(tx, [...expiring]);
        const refunds = this.issuer.begin(tx);
        for (const { id: packetId, senderId: userId, refundedAmount: amount } of expiring)
          refunds.add({ id: newId(tx.now), userId, amount, cause: 'packet_expired', packetId });
        return refunds.write();
      },
    };
  }
}
