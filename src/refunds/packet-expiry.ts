import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { PacketClosing, PacketsService, type PacketView } from '../packets';
import { Database, newId, type Result } from '../platform';
import { RefundIssuer } from './refund-issuer';

const BATCH_SIZE = 250;
const MAX_BATCHES_PER_RUN = 1_000;

/** Gives what is left of a packet back to its sender. Any number of workers may run it at once. */
@Injectable()
export class PacketExpiry {
  constructor(
    private readonly database: Database,
    private readonly closing: PacketClosing,
    private readonly packets: PacketsService,
    private readonly issuer: RefundIssuer,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    for (let batch = 0; batch < MAX_BATCHES_PER_RUN; batch++) {
      const due = await this.closing.due(BATCH_SIZE);
      for (const ids of due) await this.refund(ids);
      if (due.flat().length < BATCH_SIZE) return;
    }
  }

  async expireNow(id: string): Promise<Result<PacketView>> {
    await this.closing.endNow(id);
    await this.refund([id]);
    return this.packets.find(id);
  }

  private async refund(ids: string[]): Promise<void> {
    await this.closing.honourClaimsInFlight(ids);
    await this.database.transaction(async (tx) => {
      const expired = await this.closing.expire(tx, ids);
      await this.issuer.issue(
        tx,
        expired.map(({ id, senderId, refundedAmount }) => ({
          id: newId(tx.now),
          userId: senderId,
          amount: refundedAmount,
          cause: 'packet_expired',
          packetId: id,
        })),
      );
    });
  }
}
