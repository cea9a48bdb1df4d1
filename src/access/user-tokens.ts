import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { createSigner } from 'fast-jwt';
import { refuse, type Result, ROLE, type Role, SETTINGS, type Settings, SetupError } from '../platform';
import type { Caller } from './caller';
import { Jwks } from './jwks';
import { Keyring, verifierOf } from './keyring';
import { keysOfPem } from './signing-keys';

type TokenSettings = Pick<Settings, 'jwtSecret' | 'jwtIssuer' | 'jwtAudience'>;

const UNAUTHENTICATED = refuse('unauthenticated');
const NO_KEYS = refuse('try_again', "The token's key could not be fetched.");

/** Verifies the tokens that the host issues to its users. */
@Injectable()
export class UserTokens implements OnModuleInit, OnModuleDestroy {
  private keys: Pick<Keyring, 'verify'>;
  private readonly jwks?: Jwks;
  private refresher?: NodeJS.Timeout;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(ROLE) private readonly role: Role,
  ) {
    const { jwtSecret, jwtPublicKey, jwtJwksUrl } = settings;
    if (jwtSecret) {
      // In a rush most tokens come once, and an HMAC is too cheap for a cache to pay for its misses.
      const verify = verifierOf({ algorithm: 'HS256', key: jwtSecret }, settings);
      this.keys = { verify: (token) => verify(token)?.caller };
    } else {
      this.keys = new Keyring(jwtPublicKey ? keysOfPem(jwtPublicKey) : [], settings);
    }
    if (jwtJwksUrl) this.jwks = new Jwks(jwtJwksUrl, (keys) => (this.keys = new Keyring(keys, settings)));
  }

  async onModuleInit(): Promise<void> {
    const { jwks } = this;
    if (!jwks || this.role === 'worker') return;
    await jwks.refresh();
    this.refresher = setInterval(() => void jwks.refresh(), this.settings.jwtJwksRefreshSeconds * 1_000);
  }

  onModuleDestroy(): void {
    clearInterval(this.refresher);
  }

  /** Answers at once, unless the token names a key that has to be fetched first. */
  verify(token: string): Result<Caller> | Promise<Result<Caller>> {
    const caller = this.keys.verify(token);
    if (caller !== 'unknown_key') return caller ?? UNAUTHENTICATED;
    return this.jwks ? this.verifyAfresh(token, this.jwks) : UNAUTHENTICATED;
  }

  private async verifyAfresh(token: string, jwks: Jwks): Promise<Result<Caller>> {
    const stale = this.keys;
    await jwks.refresh();
    const caller = this.keys === stale ? 'unknown_key' : this.keys.verify(token);
    if (caller !== 'unknown_key') return caller ?? UNAUTHENTICATED;
    return jwks.isCurrent ? UNAUTHENTICATED : NO_KEYS;
  }
}

/** Signs a token as the host would, for trying Qiang out. */
export function signToken(
  settings: TokenSettings,
  userId: string,
  { groups, ttlSeconds = 86_400 }: { groups?: string[]; ttlSeconds?: number } = {},
): string {
  if (!settings.jwtSecret) throw new SetupError('JWT_SECRET is required to sign a token');
  const sign = createSigner({
    key: settings.jwtSecret,
    algorithm: 'HS256',
    expiresIn: ttlSeconds * 1_000,
    iss: settings.jwtIssuer ?? undefined,
    aud: settings.jwtAudience ?? undefined,
  });
  return sign({ sub: userId, groups });
}
