import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { createSigner } from 'fast-jwt';
import { refuse, type Result, type Role, ROLE, type Settings, SETTINGS, SetupError } from '../../platform';
import type { Caller } from './caller';
import { Jwks } from './jwks';
import { Keyring } from './keyring';
import { keysOfPem } from './signing-keys';
import { refuseToken, type TokenFlaw } from './token-flaws';
import { type Verified, verifierOf } from './token-verifier';

type TokenSettings = Pick<Settings, 'jwtSecret' | 'jwtIssuer' | 'jwtAudience' | 'jwtGroupsClaim'>;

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
      this.keys = { verify: verifierOf({ algorithm: 'HS256', key: jwtSecret }, settings) };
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
    const result = this.keys.verify(token);
    if (result !== 'unknown_key') return callerOf(result);
    return this.jwks ? this.verifyAfresh(token, this.jwks) : refuseToken('bad_signature');
  }

  private async verifyAfresh(token: string, jwks: Jwks): Promise<Result<Caller>> {
    const stale = this.keys;
    await jwks.refresh();
    const result = this.keys === stale ? 'unknown_key' : this.keys.verify(token);
    return result === 'unknown_key' && !jwks.isCurrent ? NO_KEYS : callerOf(result);
  }
}

function callerOf(result: Verified | TokenFlaw): Result<Caller> {
  return typeof result === 'string' ? refuseToken(result) : result.caller;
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
  return sign({ sub: userId, [settings.jwtGroupsClaim]: groups });
}
