import { type Code, fromJsonText } from '../platform';
import {
  type Claim,
  type Packet,
  type PacketKind,
  type PacketStrategy,
  sharesRipen,
  type Visibility,
} from './packet.entities';

export class ClaimView {
  packetId!: string;
  userId!: string;
  status!: 'pending' | 'settled' | 'rejected';
  amount!: number | null;
  /** Counts from 1. */
  position!: number | null;
  /** Why it was rejected: one of the error codes. */
  reason!: string | null;
  claimedAt!: Date | null;
}

export class ReceivedClaimView extends ClaimView {
  senderId!: string;
  greeting!: string | null;
}

export class LuckiestView {
  userId!: string;
  amount!: number;
}

export class PacketView {
  id!: string;
  senderId!: string;
  status!: 'scheduled' | 'open' | 'finished' | 'expired';
  kind!: PacketKind;
  strategy!: PacketStrategy;
  amount!: number;
  count!: number;
  minShare!: number | null;
  maxShare!: number | null;
  greeting!: string | null;
  startsAt!: Date;
  endsAt!: Date;
  /** Shown only to the sender and to operators. */
  recipients!: string[] | null;
  group!: string | null;
  hasPassphrase!: boolean;
  /** Whether a claim needs a solved challenge. */
  challenge!: boolean;
  claimsVisibility!: Visibility;
  /** Whether its shares ripen, and can be taken back until then. Those of an ordinary gift between users do not. */
  sharesRipen!: boolean;
  claimedCount!: number;
  claimedAmount!: number;
  refundedAmount!: number;
  finishedAt!: Date | null;
  /** Set once a lucky packet is finished. The earliest wins a tie. */
  luckiest!: LuckiestView | null;
  myClaim!: ClaimView | null;
  metadata!: Record<string, string> | null;
  createdAt!: Date;
}

export function settledClaimView(claim: Omit<Claim, 'entryId'>): ClaimView {
  const { packetId, userId, amount, position, claimedAt } = claim;
  return { packetId, userId, status: 'settled', amount, position, reason: null, claimedAt };
}

export function receivedClaimView(row: Claim & Pick<Packet, 'senderId' | 'greeting'>): ReceivedClaimView {
  return { ...settledClaimView(row), senderId: row.senderId, greeting: row.greeting };
}

/** Pending, or rejected if there is a reason. */
export function unsettledClaimView(packetId: string, userId: string, reason: Code | null = null): ClaimView {
  const status = reason ? 'rejected' : 'pending';
  return { packetId, userId, status, amount: null, position: null, reason, claimedAt: null };
}

export function showsClaimsTo(packet: Packet, userId: string): boolean {
  return packet.claimsVisibility === 'participants' || packet.senderId === userId;
}

/** The whole packet, as an operator sees it. */
export function packetView(packet: Packet, now: Date): PacketView {
  const { luckiestUserId, status } = packet;
  const hasLuckiest = luckiestUserId !== null && status === 'finished' && packet.kind === 'lucky';
  return {
    id: packet.id,
    senderId: packet.senderId,
    status: status === 'open' && now < packet.startsAt ? 'scheduled' : status,
    kind: packet.kind,
    strategy: packet.strategy,
    amount: packet.amount,
    count: packet.count,
    minShare: packet.minShare,
    maxShare: packet.maxShare,
    greeting: packet.greeting,
    startsAt: packet.startsAt,
    endsAt: packet.endsAt,
    recipients: fromJsonText<string[]>(packet.recipients),
    group: packet.groupName,
    hasPassphrase: packet.passphraseDigest !== null,
    challenge: packet.challengedAt !== null,
    claimsVisibility: packet.claimsVisibility,
    sharesRipen: sharesRipen(packet),
    claimedCount: packet.claimedCount,
    claimedAmount: packet.claimedAmount,
    refundedAmount: packet.refundedAmount,
    finishedAt: packet.finishedAt,
    luckiest: hasLuckiest ? { userId: luckiestUserId, amount: packet.luckiestAmount } : null,
    myClaim: null,
    metadata: fromJsonText(packet.metadata),
    createdAt: packet.createdAt,
  };
}

export function userPacketView(packet: Packet, now: Date, userId: string, claim?: Claim | null): PacketView {
  const view = packetView(packet, now);
  return {
    ...view,
    recipients: packet.senderId === userId ? view.recipients : null,
    luckiest: showsClaimsTo(packet, userId) ? view.luckiest : null,
    myClaim: claim ? settledClaimView(claim) : null,
  };
}
