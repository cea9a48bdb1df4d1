import { Inject, Injectable } from '@nestjs/common';
import { createHash, timingSafeEqual } from 'node:crypto';
import { SETTINGS, type Settings } from '../platform';

const digest = (token: string) => createHash('sha256').update(token).digest();

@Injectable()
export class AdminTokens {
  /** Digests have one length, so comparing them takes the same time whatever was sent. */
  private readonly digests: Buffer[];

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.digests = settings.adminToken.map(digest);
  }

  verify(token: string): boolean {
    const sent = digest(token);
    return this.digests.some((known) => timingSafeEqual(known, sent));
  }
}
