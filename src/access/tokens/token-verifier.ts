import { createVerifier, TokenError } from 'fast-jwt';
import { isAlias, isRecord, type Settings, toUserId } from '../../platform';
import type { Caller } from './caller';
import type { SigningKey } from './signing-keys';
import type { TokenFlaw } from './token-flaws';

export interface Verified {
  caller: Caller;
  expiresAtMs: number;
}

export type Verifier = (token: string) => Verified | TokenFlaw;
export type ClaimSettings = Pick<
  Settings,
  'jwtIssuer' | 'jwtAudience' | 'jwtGroupsClaim' | 'jwtClockSkewSeconds'
>;

type Claims = Record<string, unknown> & { exp: number };

/** The library checks no claims but the times, so its errors about claims are about those. */
const FLAW_OF_ERROR: Record<string, TokenFlaw> = {
  [TokenError.codes.invalidAlgorithm]: 'wrong_algorithm',
  [TokenError.codes.missingSignature]: 'bad_signature',
  [TokenError.codes.invalidSignature]: 'bad_signature',
  [TokenError.codes.verifyError]: 'bad_signature',
  [TokenError.codes.missingRequiredClaim]: 'bad_times',
  [TokenError.codes.invalidClaimType]: 'bad_times',
  [TokenError.codes.invalidClaimValue]: 'bad_times',
  [TokenError.codes.expired]: 'expired',
  [TokenError.codes.inactive]: 'not_yet_valid',
};

/** Checks tokens against one key. */
export function verifierOf({ key, algorithm }: SigningKey, settings: ClaimSettings): Verifier {
  const { jwtIssuer, jwtAudience, jwtGroupsClaim, jwtClockSkewSeconds } = settings;
  const skewMs = jwtClockSkewSeconds * 1_000;
  const groupsPath = jwtGroupsClaim.split('.');
  const verify: (token: string) => Claims = createVerifier({
    key,
    algorithms: [algorithm],
    requiredClaims: ['exp'],
    clockTolerance: skewMs,
  });
  // A provider's key signs for many applications, so a token that names one is not ours unless JWT_AUDIENCE says so.
  const isForUs = (audience: unknown) =>
    jwtAudience ? names(audience, jwtAudience) : audience === undefined || algorithm === 'HS256';

  return (token) => {
    let claims: Claims;
    try {
      claims = verify(token);
    } catch (error) {
      return FLAW_OF_ERROR[(error as TokenError).code] ?? 'malformed';
    }
    if (jwtIssuer && !names(claims.iss, jwtIssuer)) return 'wrong_issuer';
    // Cognito's access tokens have no `aud`.
    if (!isForUs(claims.aud ?? claims.client_id)) return 'wrong_audience';
    const userId = toUserId(claims.sub);
    if (userId === undefined || isAlias(userId)) return 'bad_subject';
    // A name with dots is a claim of its own at Auth0, and a path at Keycloak.
    const listed = claims[jwtGroupsClaim] ?? groupsPath.reduce(memberOf, claims);
    const groups = Array.isArray(listed) ? listed.flatMap((group) => toUserId(group) ?? []) : [];
    return { caller: { userId, groups }, expiresAtMs: claims.exp * 1_000 + skewMs };
  };
}

function names(claim: unknown, expected: string): boolean {
  return claim === expected || (Array.isArray(claim) && claim.includes(expected));
}

function memberOf(value: unknown, name: string): unknown {
  return isRecord(value) ? value[name] : undefined;
}
