import { hash, randomBytes } from 'node:crypto';
import { invalid, type Refusal } from './refusal';

/** What stands in the rows in place of an erased user's id. */
export const newAlias = () => `erased-${randomBytes(16).toString('hex')}`;

export const isAlias = (userId: string) => /^erased-[0-9a-f]{32}$/.test(userId);

/** An alias can be looked up, but nothing new may be done for it, since nobody is behind it. */
export function refuseAliases(field: string, userIds: string[]): Refusal | undefined {
  return userIds.some(isAlias)
    ? invalid(field, 'erased_user', 'must not be the alias of an erased user')
    : undefined;
}

/** What an erasure stores in place of a reference that held the user's id. A repeat of the reference is recognised by it. */
export const erasedFormOf = (reference: string) => `erased-${hash('sha256', reference).slice(0, 32)}`;

/** By this an erasure is found for a day after it has forgotten its user's id. */
export const erasureDigestOf = (userId: string) => hash('sha256', userId, 'base64');
