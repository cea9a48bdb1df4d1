import { diagnosis, type Diagnosis, type Settings } from '../../platform';
import { Jwks } from './jwks';
import { keysOfPem, type SigningKey } from './signing-keys';

const named = (keys: SigningKey[]) => keys.map(({ algorithm }) => algorithm).join(', ');

/** Whether there is a key that can verify users' tokens. It throws a `SetupError` if `JWT_PUBLIC_KEY` is not one. */
export async function checkTokenKeys({ jwtPublicKey, jwtJwksUrl }: Settings): Promise<Diagnosis> {
  if (jwtPublicKey) return diagnosis('ok', `JWT_PUBLIC_KEY has keys for ${named(keysOfPem(jwtPublicKey))}.`);
  if (!jwtJwksUrl) return diagnosis('ok', 'Tokens are verified with JWT_SECRET, as HS256.');
  let keys: SigningKey[] = [];
  const jwks = new Jwks(jwtJwksUrl, (listed) => (keys = listed));
  await jwks.refresh();
  if (jwks.trouble)
    return diagnosis(
      'failed',
      `Cannot read JWT_JWKS_URL: ${jwks.trouble}. Until Qiang can, no user gets in.`,
    );
  return keys.length > 0
    ? diagnosis('ok', `JWT_JWKS_URL lists keys for ${named(keys)}.`)
    : diagnosis(
        'failed',
        'JWT_JWKS_URL lists no key for RS256, ES256 or EdDSA. Have the host sign with one of those.',
      );
}
