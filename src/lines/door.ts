import { Injectable } from '@nestjs/common';
import { BlockedUsers, type Caller, ChallengesService, RateLimits } from '../access';
import { refuse, type Result } from '../platform';

/** What a line's rules need to know of someone who wants to join it. */
export interface Entrant {
  groups: string[];
  /** Whether the solution that came with the request is right, if one came. */
  proved: boolean | undefined;
}

/** The checks that come before any line's batch. */
@Injectable()
export class Door {
  constructor(
    private readonly blocked: BlockedUsers,
    private readonly limits: RateLimits,
    private readonly challenges: ChallengesService,
  ) {}

  async admit(caller: Caller, lineId: string, solution?: string | null): Promise<Result<Entrant>> {
    const { userId, groups } = caller;
    if (this.blocked.has(userId)) return refuse('blocked');
    const limited = await this.limits.countAttempt(caller, lineId);
    if (limited) return limited;
    return {
      groups,
      proved: solution ? await this.challenges.isSolved(userId, lineId, solution) : undefined,
    };
  }
}
