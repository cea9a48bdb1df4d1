import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { type GateImage, type GateSource, GateStore, type Images, type Subject } from '../gate';
import { fromJsonText, type Sql, type Tx } from '../platform';
import { boundsOf, draw } from './draw';
import type { Packet } from './packet.entities';
import { PacketsRepository } from './packets.repository';

export const PACKET = 'packet';

/** As in `claim.lua`. A stranger whose digest happens to match is only rejected a step later. */
const RECIPIENT_DIGITS = 12;
/** Few enough to load without holding Redis up. */
const SHARES_PER_CALL = 2_000;
/** A packet that starts later than this takes no room in Redis until somebody asks for it. */
const OPEN_AHEAD_MS = 86_400_000;

export function packetSubject(subjectId: string): Subject {
  return { kind: PACKET, subjectId };
}

/** What a packet's gate holds. `claim.lua` reads it. */
@Injectable()
export class PacketGate implements GateSource {
  constructor(
    private readonly packets: PacketsRepository,
    private readonly store: GateStore,
  ) {}

  /** For a packet that was just sent. */
  async open(packet: Packet): Promise<void> {
    if (packet.startsAt.getTime() - packet.createdAt.getTime() <= OPEN_AHEAD_MS) await this.push(packet);
  }

  async push(packet: Packet): Promise<void> {
    const image = imageOf(packet);
    if (image !== 'direct') await this.store.push(packetSubject(packet.id), image);
  }

  async images(sql: Sql, ids: string[]): Promise<Images> {
    return imagesOf(await this.packets.findAll(sql, ids));
  }

  async lockImages(tx: Tx, ids: string[]): Promise<Images> {
    return imagesOf(await this.packets.lock(tx, ids));
  }
}

const imagesOf = (packets: Packet[]): Images =>
  new Map(packets.map((packet) => [packet.id, imageOf(packet)]));

export function imageOf(packet: Packet): GateImage | 'direct' {
  if (packet.strategy === 'database') return 'direct';
  const { startsAt, claimedCount, status } = packet;
  const recipients = fromJsonText<string[]>(packet.recipients);
  const isForAll = !recipients && packet.groupName === null && packet.passphraseDigest === null;
  const presplit = packet.strategy === 'presplit';
  return {
    version: packet.version + claimedCount,
    terms: {
      centsLeft: packet.amount - packet.claimedAmount,
      sharesLeft: packet.count - claimedCount,
      ...boundsOf(packet),
      // A packet that is open from the start must be so by any clock.
      startsAt: startsAt > packet.createdAt && startsAt < packet.endsAt ? startsAt.getTime() : 0,
      endsAt: packet.endsAt.getTime(),
      presplit,
      recipients: recipients?.map((userId) => hash('sha1', userId).slice(0, RECIPIENT_DIGITS)).join(),
      group: packet.groupName ?? undefined,
      passphrase: packet.passphraseDigest ?? undefined,
      challenged: packet.challengedAt !== null,
    },
    opensAtMs: startsAt.getTime(),
    isOver: status !== 'open',
    shutUntilMs: status === 'open' ? startsAt.getTime() : Infinity,
    // Where not everyone may claim, some must hear that rather than `sold_out`.
    soldOutUntilMs: status === 'finished' && isForAll ? Infinity : 0,
    winWeight: claimedCount,
    // A gate that is made again in the middle of a rush draws as it goes, so that nobody waits for a list.
    shares: presplit && status === 'open' && claimedCount === 0 ? () => remaindersOf(packet) : undefined,
  };
}

/** Draws every share, and gives the cents that are left before each. */
function* remaindersOf(packet: Packet): Iterable<number[]> {
  const bounds = boundsOf(packet);
  for (let [cents, left] = [packet.amount, packet.count]; left > 0;)
    yield Array.from({ length: Math.min(left, SHARES_PER_CALL) }, () => {
      const before = cents;
      cents -= draw(cents, left--, bounds);
      return before;
    });
}
