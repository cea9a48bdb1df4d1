import {
  distinct,
  invalid,
  MAX_MONEY,
  type Refusal,
  refuseAliases,
  type Result,
  toJsonText,
} from '../platform';
import type { Packet, PacketStrategy, Visibility } from './packet.entities';
import type { SendPacketDto } from './packets.dto';
import { isBlank, passphraseDigest } from './passphrase';

const DEFAULT_LIFE_MS = 24 * 3_600_000;
const MAX_PRESPLIT_SHARES = 1_000_000;

/** Who sends, and what applies to them: a user and a campaign have different limits and defaults. */
export interface Sending {
  senderId: string;
  madeBy: Packet['madeBy'];
  strategy: PacketStrategy;
  visibility: Visibility;
  maxCount: number;
  maxAmount: number;
}

export function newPacket(id: string, dto: SendPacketDto, sending: Sending, now: Date): Result<Packet> {
  const startsAt = dto.startsAt ?? now;
  const packet: Packet = {
    id,
    senderId: sending.senderId,
    madeBy: sending.madeBy,
    kind: dto.kind ?? 'lucky',
    strategy: sending.strategy,
    amount: dto.amount,
    toppedUp: null,
    count: dto.count,
    minShare: dto.minShare ?? null,
    maxShare: dto.maxShare ?? null,
    greeting: dto.greeting ?? null,
    startsAt,
    endsAt: dto.endsAt ?? new Date(startsAt.getTime() + DEFAULT_LIFE_MS),
    recipients: toJsonText(dto.recipients && distinct(dto.recipients)),
    groupName: dto.group ?? null,
    passphraseDigest: dto.passphrase ? passphraseDigest(id, dto.passphrase) : null,
    claimsVisibility: dto.claimsVisibility ?? sending.visibility,
    metadata: toJsonText(dto.metadata),
    challengedAt: null,
    version: 1,
    status: 'open',
    claimedCount: 0,
    claimedAmount: 0,
    refundedAmount: 0,
    luckiestUserId: null,
    luckiestAmount: 0,
    finishedAt: null,
    createdAt: now,
  };
  if (dto.passphrase && isBlank(dto.passphrase))
    return invalid('passphrase', 'blank', 'must have a character that can be seen');
  return (
    refuseAliases('senderId', [packet.senderId]) ??
    refuseAliases('recipients', dto.recipients ?? []) ??
    flawIn(packet, sending) ??
    packet
  );
}

function flawIn(packet: Packet, { maxCount, maxAmount }: Sending): Refusal | undefined {
  const { count } = packet;
  const tooMany = (maximum: number, reason = '') =>
    invalid('count', 'out_of_range', `must be at most ${maximum}${reason}`, { minimum: 1, maximum });
  if (count > maxCount) return tooMany(maxCount);
  if (packet.strategy === 'presplit' && count > MAX_PRESPLIT_SHARES)
    return tooMany(MAX_PRESPLIT_SHARES, ' for a presplit packet');
  return flawInSplit(packet, maxAmount);
}

/** Whether the amount can be drawn into that many shares in that window. `prefix` goes before their fields' names. */
export function flawInSplit(
  split: Pick<Packet, 'amount' | 'count' | 'minShare' | 'maxShare' | 'startsAt' | 'endsAt'>,
  maxAmount: number,
  prefix = '',
): Refusal | undefined {
  const { amount, count, minShare, maxShare } = split;
  const badAmount = (field: string, mustBe: string, minimum: number, maximum: number) =>
    invalid(field, 'amount_out_of_range', `must be ${mustBe}`, { minimum, maximum });
  const badTotal = (mustBe: string) => badAmount(`${prefix}amount`, mustBe, count, maxAmount);
  if (amount > maxAmount) return badTotal(`at most ${maxAmount}`);
  if (amount < count) return badTotal(`at least count (${count}), so that every share gets a cent`);
  if (minShare !== null && minShare * count > amount)
    return badAmount('minShare', `at most ${prefix}amount / count`, 1, Math.floor(amount / count));
  if (maxShare !== null && maxShare * count < amount)
    return badAmount('maxShare', `at least ${prefix}amount / count`, Math.ceil(amount / count), MAX_MONEY);
  if (split.endsAt <= split.startsAt)
    return invalid(`${prefix}endsAt`, 'not_after_start', 'must be after the start');
  return undefined;
}
