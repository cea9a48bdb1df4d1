import { createHash } from 'node:crypto';
import { fromJsonText } from '../platform';
import type { Packet } from './packet.entities';

const recipientSets = new WeakMap<Packet, Set<string>>();

/** Whether the packet is for this user, passphrase aside. */
export function isFor(packet: Packet, userId: string, groups: string[] = []): boolean {
  if (packet.groupName !== null && !groups.includes(packet.groupName)) return false;
  if (packet.recipients === null) return true;
  if (!recipientSets.has(packet))
    recipientSets.set(packet, new Set(fromJsonText<string[]>(packet.recipients)));
  return recipientSets.get(packet)?.has(userId) === true;
}

/** JavaScript has no case folding. Going through both cases folds ß, ẞ and SS, or ς and σ, together. */
export function foldPassphrase(passphrase: string): string {
  return passphrase.normalize('NFKC').trim().toLowerCase().toUpperCase().toLowerCase().normalize('NFKC');
}

/** Only this reaches MySQL and Redis, never the passphrase. */
export function passphraseDigest(packetId: string, passphrase: string): string {
  return createHash('sha256')
    .update(`${packetId}:${foldPassphrase(passphrase)}`)
    .digest('base64');
}
