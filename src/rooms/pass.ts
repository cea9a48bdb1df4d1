import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Room } from './room.entity';

/** 132 bits. */
const SIGNATURE_LENGTH = 22;

/** A place's id, signed for one user and one room. Whether it is still good is up to the place. */
export function passFor({ secret }: Pick<Room, 'secret'>, userId: string, ticketId: string): string {
  const signature = createHmac('sha256', secret).update(`pass:${ticketId}:${userId}`).digest('base64url');
  return `${ticketId}.${signature.slice(0, SIGNATURE_LENGTH)}`;
}

/** The id of the place that this pass was given for, if it is genuine. */
export function ticketIdIn(pass: string, room: Pick<Room, 'secret'>, userId: string): string | undefined {
  const [ticketId = ''] = pass.split('.');
  const [given, genuine] = [Buffer.from(pass), Buffer.from(passFor(room, userId, ticketId))];
  return given.length === genuine.length && timingSafeEqual(given, genuine) ? ticketId : undefined;
}
