import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { JournalFlusher } from '../gate';
import { byId, idsOf, present, type Tx } from '../platform';
import type { Packet } from './packet.entities';
import { type DuePacket, PacketsRepository } from './packets.repository';
import { packetView } from './packets.view';

/** Packets under their row locks, to be expired. */
export interface ClosingPackets {
  /** Those that are still open. */
  open: Packet[];
  /** Returns it if it was still open, with the `refundedAmount` that it now owes its sender. */
  expire(id: string): Packet | undefined;
  write(): void;
}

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

  async lock(tx: Tx, due: DuePacket[]): Promise<ClosingPackets> {
    const packets = byId(await this.packets.lock(tx, idsOf(due)));
    const expired: Packet[] = [];
    return {
      open: [...packets.values()].filter(({ status }) => status === 'open'),
      expire(id) {
        const packet = present(packets.get(id));
        if (packet.status !== 'open') return undefined;
        packet.status = 'expired';
        packet.refundedAmount = packet.amount - packet.claimedAmount;
        expired.push(packet);
        return packet;
      },
      write: () => {
        this.packets.queueUpdate(tx, expired, ['status', 'refundedAmount']);
        this.outbox.emit(tx, { 'packet.expired': expired.map((packet) => packetView(packet, tx.now)) });
      },
    };
  }
}
