import { Inject, Injectable } from '@nestjs/common';
import { createSigner, createVerifier } from 'fast-jwt';
import { SETTINGS, type Settings, toUserId } from '../platform';
import type { Caller } from './caller';

type TokenSettings = Pick<Settings, 'jwtSecret' | 'jwtIssuer' | 'jwtAudience'>;

/** Verifies the tokens that the host issues to its users. */
@Injectable()
export class UserTokens {
  private readonly verifier: (token: string) => { sub?: unknown; groups?: unknown };

  constructor(@Inject(SETTINGS) { jwtSecret, jwtIssuer, jwtAudience }: Settings) {
    this.verifier = createVerifier({
      key: jwtSecret,
      algorithms: ['HS256'],
      allowedIss: jwtIssuer ?? undefined,
      allowedAud: jwtAudience ?? undefined,
      requiredClaims: ['exp', ...(jwtIssuer ? ['iss'] : []), ...(jwtAudience ? ['aud'] : [])],
    });
  }

  verify(token: string): Caller | undefined {
    try {
      const { sub, groups } = this.verifier(token);
      const userId = toUserId(sub);
      if (userId === undefined) return undefined;
      return {
        userId,
        groups: Array.isArray(groups) ? groups.flatMap((group) => toUserId(group) ?? []) : [],
      };
    } catch {
      return undefined;
    }
  }
}

/** Signs a token as the host would, for trying Qiang out. */
export function signToken(
  settings: TokenSettings,
  userId: string,
  { groups, ttlSeconds = 86_400 }: { groups?: string[]; ttlSeconds?: number } = {},
): string {
  const sign = createSigner({
    key: settings.jwtSecret,
    algorithm: 'HS256',
    expiresIn: ttlSeconds * 1_000,
    iss: settings.jwtIssuer ?? undefined,
    aud: settings.jwtAudience ?? undefined,
  });
  return sign({ sub: userId, groups });
}
