import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { isAdmittedBefore, type Outcome, type SettlementBatch } from '../gate';
import {
  byId,
  type Code,
  indexBy,
  type Locking,
  present,
  traced,
  traceOf,
  type Tx,
  underLock,
} from '../platform';
import { Ledger, type LockedWallets } from '../wallets';
import { isFor } from './audience';
import { type ClaimRequest, type ClaimEntry, type DrawnShare, type ClaimWin, winOf } from './claim-entry';
import { ClaimsRepository, nameOfClaimant } from './claims.repository';
import { boundsOf, canBeDrawn, draw } from './draw';
import { imageOf } from './packet-gate';
import { type Claim, type Packet, sharesRipen } from './packet.entities';
import { PacketsRepository } from './packets.repository';
import { packetView, settledClaimView } from './packets.view';
import { isRightGuess } from './passphrase';

const claimantOf = ({ subjectId, userId }: ClaimEntry) => ({ packetId: subjectId, userId });
const transferOf = ({ userId, amount, packetId }: Claim) =>
  ({ userId, amount, packetId, kind: 'packet_claimed' }) as const;

/** Turns a batch of claims into shares in wallets, in one MySQL transaction, under the row locks of their packets. */
@Injectable()
export class ClaimSettlement {
  constructor(
    private readonly packets: PacketsRepository,
    private readonly claims: ClaimsRepository,
    private readonly ledger: Ledger,
    private readonly outbox: Outbox,
  ) {}

  open(tx: Tx, entries: ClaimEntry[]): Locking<SettlementBatch<ClaimRequest, DrawnShare, ClaimWin>> {
    const ids = entries.map(({ subjectId }) => subjectId);
    const claimants = entries.map(claimantOf);
    return underLock(
      this.packets.lock(tx, ids),
      [this.claims.findAll(tx, claimants), this.ledger.lockOrSkip(tx, entries)],
      async (locked, claims, wallets) => {
        const [packets, earlier] = [byId(locked), indexBy(claims, nameOfClaimant)];
        await wallets.recall(entries.filter((each) => packets.get(each.subjectId)?.senderId === each.userId));
        return new ClaimBatch(tx, packets, earlier, wallets, (batch) => this.write(tx, batch));
      },
    );
  }

  private write(tx: Tx, { packets, added, changed, wallets }: ClaimBatch): void {
    this.packets.queueCounts(tx, changed);
    this.claims.queueInsert(tx, added);
    const finished = [...changed].filter(({ status }) => status === 'finished');
    this.outbox.emit(tx, {
      'packet.claimed': added.map((claim) => traced(settledClaimView(claim), traceOf(claim))),
      'packet.finished': finished.map((packet) => traced(packetView(packet, tx.now), traceOf(packet))),
    });
    for (const claim of added)
      wallets.credit(transferOf(claim), { ripens: sharesRipen(present(packets.get(claim.packetId))) });
    wallets.write();
  }
}

class ClaimBatch implements SettlementBatch<ClaimRequest, DrawnShare, ClaimWin> {
  readonly added: Claim[] = [];
  readonly changed = new Set<Packet>();
  readonly write = (): void => this.store(this);

  constructor(
    private readonly tx: Tx,
    readonly packets: Map<string, Packet>,
    private readonly claims: Map<string, Claim>,
    readonly wallets: LockedWallets,
    private readonly store: (batch: ClaimBatch) => void,
  ) {}

  earlierWin(entry: ClaimEntry): Outcome<ClaimWin> | undefined {
    const claim = this.claims.get(nameOfClaimant(claimantOf(entry)));
    return claim && { win: winOf(claim), repeat: claim.entryId !== entry.id };
  }

  isBlocked({ userId }: ClaimEntry): boolean {
    return this.wallets.isBusy(userId);
  }

  decide(entry: ClaimEntry, atMs: number): Outcome<ClaimWin> {
    const packet = this.packets.get(entry.subjectId);
    if (!packet) return { reason: 'not_found' };
    const reason = brokenRule(packet, entry, Math.max(atMs, packet.createdAt.getTime()));
    if (reason) return { reason };

    const cents = packet.amount - packet.claimedAmount;
    const shares = packet.count - packet.claimedCount;
    const bounds = boundsOf(packet);
    const { grant } = entry;
    // A share drawn from another remainder would be unfair, and could leave cents over or too few.
    const isFair =
      grant?.cents === cents && grant.shares === shares && canBeDrawn(grant.share, cents, shares, bounds);
    return { win: this.add(packet, entry, isFair ? grant.share : draw(cents, shares, bounds)) };
  }

  imageOf(id: string) {
    const packet = this.packets.get(id);
    return packet && imageOf(packet);
  }

  private add(packet: Packet, { id: entryId, userId }: ClaimEntry, amount: number): ClaimWin {
    const position = ++packet.claimedCount;
    const claim = { packetId: packet.id, position, userId, entryId, amount, claimedAt: this.tx.now };
    packet.claimedAmount += amount;
    if (amount > packet.luckiestAmount) {
      packet.luckiestUserId = userId;
      packet.luckiestAmount = amount;
    }
    if (packet.claimedCount === packet.count) {
      packet.status = 'finished';
      packet.finishedAt = this.tx.now;
      traced(packet);
    }
    this.changed.add(packet);
    this.added.push(traced(claim));
    this.claims.set(nameOfClaimant(claim), claim);
    return winOf(claim);
  }
}

/** The same rules, in the same order, as `claim.lua`. */
function brokenRule(packet: Packet, entry: ClaimEntry, atMs: number): Code | undefined {
  const { userId, ask } = entry;
  if (!isFor(packet, userId, ask.groups)) return 'not_a_recipient';
  if (packet.passphraseDigest !== null && !isRightGuess(ask, packet.passphraseDigest))
    return 'wrong_passphrase';
  if (atMs < packet.startsAt.getTime() && packet.status === 'open') return 'not_started';
  if (packet.claimedCount >= packet.count) return 'sold_out';
  if (atMs >= packet.endsAt.getTime() || packet.status === 'expired') return 'ended';
  if (packet.challengedAt && !ask.proved && !isAdmittedBefore(entry, packet.challengedAt))
    return 'challenge_required';
  return undefined;
}
