import { Injectable } from '@nestjs/common';
import type { Refusal } from '../platform';
import type { Caller } from './caller';
import { RateLimits } from './rate-limits';

/** What a claim or a purchase must pass on its way to the gate. */
@Injectable()
export class Screening {
  constructor(private readonly limits: RateLimits) {}

  /** Counts the request against its limits. `guess` is the digest of its passphrase. */
  limit(
    caller: Caller,
    subjectId: string,
    guess?: string,
  ): Refusal | undefined | Promise<Refusal | undefined> {
    return this.limits.countAttempt(caller, subjectId, guess);
  }
}
