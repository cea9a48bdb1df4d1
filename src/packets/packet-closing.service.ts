import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { JournalFlusher } from '../gate';
import type { Tx } from '../platform';
import type { Packet } from './packet.entities';
import { PacketsRepository } from './packets.repository';
import { packetView } from './packets.view';

/** The packet's side of expiry. Whoever expires one pays its remainder back in the same transaction. */
@Injectable()
export class PacketClosingService {
  constructor(
    private readonly packets: PacketsRepository,
    private readonly flusher: JournalFlusher,
    private readonly outbox: Outbox,
  ) {}

  honourClaimsInFlight(ids: string[]): (id: string) => Promise<void> {
    return this.flusher.honourInFlight(ids);
  }

  /** The packets must be open and locked. Each gets the `refundedAmount` that it now owes its sender. */
  expire(tx: Tx, packets: Packet[]): void {
    for (const packet of packets) {
      packet.status = 'expired';
      packet.refundedAmount = packet.amount - packet.claimedAmount;
    }
    this.packets.queueUpdate(tx, packets, ['status', 'refundedAmount']);
    this.outbox.emit(tx, { 'packet.expired': packets.map((packet) => packetView(packet, tx.now)) });
  }
}
