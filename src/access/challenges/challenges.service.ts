import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { createChallenge, type Payload, verifySolution } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { randomInt } from 'node:crypto';
import { Answer, Database, refuse, type Result, type Settings, SETTINGS } from '../../platform';
import { BlockedUsers } from '../blocklist/blocked-users';
import { RateLimits } from '../limits/rate-limits';
import { readSecret } from '../secrets.repository';
import type { ChallengeView } from './challenges.view';

/** The rounds of one try. Issuing a challenge costs one try, off the event loop, and checking it none. */
const COST = 1_000;

interface Round {
  rainId: string;
  round: number;
  startsAt: Date;
}

const nameOf = (rainId: string, round: number) => `${rainId}.${round}`;

/** Proof of work by ALTCHA. Nothing is stored: any process can check what any other has issued. */
@Injectable()
export class ChallengesService implements OnModuleInit {
  private secret!: string;

  constructor(
    private readonly database: Database,
    private readonly blocked: BlockedUsers,
    private readonly limits: RateLimits,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    this.secret =
      this.settings.challengeSecret ?? (await this.database.session((sql) => readSecret(sql, 'challenge')));
  }

  /** One for a rain's `round` serves however long that lasts, so it has its time of issue in place of an expiry. */
  async issue(userId: string, subjectId: string, round?: number): Promise<Result<Answer<ChallengeView>>> {
    if (this.blocked.has(userId)) return refuse('blocked');
    const limited = await this.limits.countApart('challenge', userId);
    if (limited) return limited;
    const issuedAt = Math.ceil(Date.now() / 1_000);
    const challenge = await createChallenge({
      algorithm: 'PBKDF2/SHA-256',
      cost: COST,
      counter: randomInt(this.settings.challengeDifficulty),
      ...(round ? { data: { issuedAt } } : { expiresAt: issuedAt + this.settings.challengeTtlSeconds }),
      deriveKey,
      ...this.secretsFor(userId, round ? nameOf(subjectId, round) : subjectId),
    });
    return new Answer(201, challenge);
  }

  /** `payload` is what ALTCHA's widget gives: the challenge and its solution, as JSON in base64. */
  async isSolved(userId: string, subjectId: string, payload: string): Promise<boolean> {
    return (await this.solvedIn(payload, userId, subjectId)) !== undefined;
  }

  /** A farm cannot solve its challenges long before the round. */
  async isSolvedFor(userId: string, { rainId, round, startsAt }: Round, payload: string): Promise<boolean> {
    const issuedAt = (await this.solvedIn(payload, userId, nameOf(rainId, round)))?.parameters.data?.issuedAt;
    return (Number(issuedAt) + this.settings.challengeTtlSeconds) * 1_000 >= startsAt.getTime();
  }

  private async solvedIn(payload: string, userId: string, subjectId: string) {
    try {
      const { challenge, solution } = JSON.parse(atob(payload)) as Payload;
      const secrets = this.secretsFor(userId, subjectId);
      const { verified } = await verifySolution({ challenge, solution, deriveKey, ...secrets });
      return verified ? challenge : undefined;
    } catch {
      return undefined;
    }
  }

  /** The user and the subject are part of the keys, so a signature holds for that pair alone. */
  private secretsFor(userId: string, subjectId: string) {
    const pair = `${this.secret}:${subjectId}:${userId}`;
    return { hmacSignatureSecret: `challenge:${pair}`, hmacKeySignatureSecret: `solution:${pair}` };
  }
}
