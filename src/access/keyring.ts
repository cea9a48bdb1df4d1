import { createDecoder, createVerifier } from 'fast-jwt';
import { LRUCache } from 'lru-cache';
import { type Settings, toUserId } from '../platform';
import type { Caller } from './caller';
import type { SigningKey } from './signing-keys';

const MAX_CACHED = 50_000;
const MAX_CACHED_CHARACTERS = 32_000_000;

interface Verified {
  caller: Caller;
  expiresAtMs: number;
}

type Verifier = (token: string) => Verified | undefined;
type ClaimSettings = Pick<Settings, 'jwtIssuer' | 'jwtAudience'>;

const decode = createDecoder({ complete: true });

/** Public keys, and the tokens that they have verified. New keys get a new ring, so no token outlives its key. */
export class Keyring {
  private readonly keys: (SigningKey & { verify: Verifier })[];
  private readonly verified = new LRUCache<string, Verified>({
    max: MAX_CACHED,
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (_verified, token) => token.length,
  });

  constructor(keys: SigningKey[], settings: ClaimSettings) {
    this.keys = keys.map((key) => ({ ...key, verify: verifierOf(key, settings) }));
  }

  /** `unknown_key` means that a newer key set might accept the token. */
  verify(token: string): Caller | 'unknown_key' | undefined {
    const known = this.verified.get(token);
    if (known) return Date.now() < known.expiresAtMs ? known.caller : undefined;

    const header = headerOf(token);
    if (!header) return undefined;
    const { kid } = header;
    for (const { id, verify } of this.keys) {
      const verified = (kid === undefined || id === undefined || id === kid) && verify(token);
      if (!verified) continue;
      this.verified.set(token, verified);
      return verified.caller;
    }
    return kid !== undefined && this.keys.some(({ id }) => id === kid) ? undefined : 'unknown_key';
  }
}

export function verifierOf(
  { key, algorithm }: SigningKey,
  { jwtIssuer, jwtAudience }: ClaimSettings,
): Verifier {
  const verify: (token: string) => { sub?: unknown; groups?: unknown; exp: number } = createVerifier({
    key,
    algorithms: [algorithm],
    allowedIss: jwtIssuer ?? undefined,
    allowedAud: jwtAudience ?? undefined,
    requiredClaims: ['exp', ...(jwtIssuer ? ['iss'] : []), ...(jwtAudience ? ['aud'] : [])],
  });
  return (token) => {
    try {
      const { sub, groups, exp } = verify(token);
      const userId = toUserId(sub);
      if (userId === undefined) return undefined;
      const named = Array.isArray(groups) ? groups.flatMap((group) => toUserId(group) ?? []) : [];
      return { caller: { userId, groups: named }, expiresAtMs: exp * 1_000 };
    } catch {
      return undefined;
    }
  };
}

function headerOf(token: string): { kid?: unknown } | undefined {
  try {
    return (decode(token) as { header: { kid?: unknown } }).header;
  } catch {
    return undefined;
  }
}
