import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { type Challenge, createChallenge, type Payload, verifySolution } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { randomInt } from 'node:crypto';
import { Database, present, SETTINGS, type Settings } from '../platform';

/** The rounds of one try. Issuing a challenge costs one try, off the event loop, and checking it none. */
const COST = 1_000;

/** Proof of work by ALTCHA. Nothing is stored: any process can check what any other has issued. */
@Injectable()
export class Challenges implements OnModuleInit {
  private secret!: string;

  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    this.secret = this.settings.challengeSecret ?? (await this.generatedSecret());
  }

  issue(userId: string, subjectId: string): Promise<Challenge> {
    return createChallenge({
      algorithm: 'PBKDF2/SHA-256',
      cost: COST,
      counter: randomInt(this.settings.challengeDifficulty),
      expiresAt: Math.ceil(Date.now() / 1_000) + this.settings.challengeTtlSeconds,
      deriveKey,
      ...this.secretsFor(userId, subjectId),
    });
  }

  /** `payload` is what ALTCHA's widget gives: the challenge and its solution, as JSON in base64. */
  async isSolved(userId: string, subjectId: string, payload: string): Promise<boolean> {
    try {
      const { challenge, solution } = JSON.parse(atob(payload)) as Payload;
      const secrets = this.secretsFor(userId, subjectId);
      return (await verifySolution({ challenge, solution, deriveKey, ...secrets })).verified;
    } catch {
      return false;
    }
  }

  /** The user and the subject are part of the keys, so a signature holds for that pair alone. */
  private secretsFor(userId: string, subjectId: string) {
    const pair = `${this.secret}:${subjectId}:${userId}`;
    return { hmacSignatureSecret: `challenge:${pair}`, hmacKeySignatureSecret: `solution:${pair}` };
  }

  private async generatedSecret(): Promise<string> {
    const [row] = await this.database.session((sql) =>
      sql.rows<{ secret: string }>(`SELECT secret FROM secrets WHERE name = 'challenge'`),
    );
    return present(row).secret;
  }
}
