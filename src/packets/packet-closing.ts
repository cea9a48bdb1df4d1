import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { Drainer, partitionOf } from '../gate';
import { chunksByWeight, Database, distinct, ignoreOutage, type Tx, withDeadline } from '../platform';
import { Packet } from './packet.entities';
import { PacketGate } from './packet-gate';
import { packetView } from './packets.view';

/** The longest that a refund waits for claims in flight. Any that come later are told `ended`. */
const DRAIN_TIMEOUT_MS = 5_000;
/** Packets with long lists of recipients expire a few at a time, so that the transaction ends in time. */
const RECIPIENT_BYTES_PER_GROUP = 2_000_000;

/** The packet's side of expiry. Whoever calls `expire` pays the remainders back in the same transaction. */
@Injectable()
export class PacketClosing {
  constructor(
    private readonly database: Database,
    private readonly gate: PacketGate,
    private readonly drainer: Drainer,
    private readonly outbox: Outbox,
  ) {}

  /** The ids of the packets that are due, in groups that each fit a transaction. */
  async due(limit: number): Promise<string[][]> {
    const rows = await this.database.session((sql) =>
      sql.rows<{ id: string; bytes: number }>(
        `SELECT id, COALESCE(LENGTH(recipients), 0) AS bytes FROM packets FORCE INDEX (by_due)
         WHERE status = 'open' AND endsAt <= ? ORDER BY endsAt LIMIT ?`,
        [sql.now, limit],
      ),
    );
    const groups = chunksByWeight(rows, RECIPIENT_BYTES_PER_GROUP, ({ bytes }) => bytes);
    return groups.map((group) => group.map(({ id }) => id));
  }

  /** Brings the end forward to now, which closes the gate and makes the packet due. */
  endNow(id: string): Promise<void> {
    return this.database.transaction(async (tx) => {
      const packet = await tx.lockOne(Packet, id);
      if (packet?.status !== 'open' || packet.endsAt <= tx.now) return;
      packet.endsAt = tx.now;
      if (packet.startsAt > tx.now) packet.startsAt = tx.now;
      packet.version++;
      await tx.update(Packet, [packet], ['startsAt', 'endsAt', 'version']);
      tx.afterCommit(() => this.gate.push(packet));
    });
  }

  /** Settlement needs the packets' locks, so this must run before `expire` takes them. */
  async honourClaimsInFlight(ids: string[]): Promise<void> {
    const flushes = distinct(ids.map(partitionOf)).map((partition) =>
      this.drainer.flush(partition).catch(ignoreOutage),
    );
    await withDeadline(Promise.all(flushes), DRAIN_TIMEOUT_MS, 'The journal').catch(ignoreOutage);
  }

  /** Returns those that were still open, each with the `refundedAmount` that it now owes its sender. */
  async expire(tx: Tx, ids: string[]): Promise<Packet[]> {
    const packets = (await tx.lock(Packet, ids)).filter(({ status }) => status === 'open');
    for (const packet of packets) {
      packet.status = 'expired';
      packet.refundedAmount = packet.amount - packet.claimedAmount;
    }
    await tx.update(Packet, packets, ['status', 'refundedAmount']);
    await this.outbox.emit(tx, { 'packet.expired': packets.map((packet) => packetView(packet, tx.now)) });
    return packets;
  }
}
