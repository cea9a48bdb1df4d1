import { hash } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Refusal, type Settings, SETTINGS } from '../../platform';
import type { Caller, MaybeRefusal } from '../tokens/caller';
import { networkOf } from './network';
import { SharedWindows } from './shared-windows';
import type { Full, Window } from './window';

const MAX_REMEMBERED = 50_000;

/** What this process knows by itself costs no promise. */
type Limited = MaybeRefusal | Promise<MaybeRefusal>;

/** The limits per user, per address, on sends and on passphrase guesses. A refused request counts against none. */
@Injectable()
export class RateLimits {
  /** A full window cannot have room before its oldest request leaves, so until then Redis is not asked. */
  private readonly full = new LRUCache<string, { untilMs: number; guesses: string[] }>({
    max: MAX_REMEMBERED,
  });

  constructor(
    private readonly windows: SharedWindows,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Counts a claim or a purchase. `guess` is the digest of the passphrase that came with it. */
  countAttempt({ userId, address }: Caller, subjectId: string, guess?: string): Limited {
    const { rateLimitUser, rateLimitPassphrase: guessRate, rateLimitIp } = this.settings;
    const windows: Window[] = [];
    if (rateLimitUser) windows.push({ owner: userId, name: `user:${userId}`, rate: rateLimitUser });
    if (guessRate && guess !== undefined)
      windows.push({ owner: userId, name: guessWindowOf(subjectId, userId), rate: guessRate, guess });
    if (rateLimitIp) {
      const network = networkOf(address ?? '');
      windows.push({ owner: network, name: `ip:${network}`, rate: rateLimitIp });
    }
    return windows.length > 0 ? this.count(windows) : undefined;
  }

  /** Each of these has a window of its own, so that it does not use up an attempt. */
  countApart(kind: 'challenge' | 'checkout' | 'delivery', userId: string): Limited {
    const rate = this.settings.rateLimitUser;
    return rate ? this.count([{ owner: userId, name: `${kind}:${userId}`, rate }]) : undefined;
  }

  /** Counts a packet that the user sends, or sends again. */
  countSend(userId: string): Limited {
    const { rateLimitUser, rateLimitSend: rate = rateLimitUser } = this.settings;
    return rate ? this.count([{ owner: userId, name: `send:${userId}`, rate }]) : undefined;
  }

  /** Removes the windows that have the user's id in their names. */
  async forget(userId: string): Promise<void> {
    for (const kind of ['user', 'challenge', 'checkout', 'delivery', 'send'])
      await this.windows.remove({ owner: userId, name: `${kind}:${userId}` });
  }

  private count(windows: Window[]): Limited {
    return this.recall(windows) ?? this.windows.take(windows).then((full) => full && this.remember(full));
  }

  private recall(windows: Window[]): MaybeRefusal {
    if (this.full.size === 0) return undefined;
    for (const { name, guess } of windows) {
      const known = this.full.get(name);
      if (!known) continue;
      const waitMs = known.untilMs - performance.now();
      if (waitMs <= 0) this.full.delete(name);
      else if (guess === undefined || !known.guesses.includes(guess)) return rateLimited(waitMs);
    }
    return undefined;
  }

  private remember({ name, waitMs, guesses }: Full): Refusal {
    this.full.set(name, { untilMs: performance.now() + waitMs, guesses });
    return rateLimited(waitMs);
  }
}

function rateLimited(waitMs: number): Refusal {
  return new Refusal('rate_limited', { retryAfterSeconds: Math.ceil(waitMs / 1_000) });
}

/** An erasure could not find these windows, so their names hold no user id. */
const guessWindowOf = (subjectId: string, userId: string) =>
  `guess:${hash('sha256', `${subjectId}:${userId}`, 'base64url')}`;
