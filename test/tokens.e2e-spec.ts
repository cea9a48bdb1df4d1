import { createSigner } from 'fast-jwt';
import { createHmac, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { eventually, rush, tally, unique, useQiang } from './support';

const KEY_TYPES = {
  RS256: ['rsa', { modulusLength: 2048 }],
  ES256: ['ec', { namedCurve: 'P-256' }],
  EdDSA: ['ed25519'],
};
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const usualClaims = () => ({ sub: 'alice', iss: 'host', aud: 'qiang', exp: inSeconds(3600) });

function newKey(algorithm) {
  const { publicKey, privateKey } = generateKeyPairSync(...KEY_TYPES[algorithm]);
  const kid = unique('key');
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  return {
    pem: publicKey.export({ type: 'spki', format: 'pem' }),
    jwk: { ...publicKey.export({ format: 'jwk' }), kid },
    sign: (claims = {}, options = {}) =>
      createSigner({ key, algorithm, kid, ...options })({ ...usualClaims(), ...claims }),
  };
}

const keys = { RS256: newKey('RS256'), ES256: newKey('ES256'), EdDSA: newKey('EdDSA') };
const host = { status: 200, keys: Object.values(keys).map(({ jwk }) => jwk), fetches: 0 };
const hostServer = createServer((_request, response) => {
  host.fetches++;
  response
    .writeHead(host.status)
    .end(JSON.stringify({ keys: [{ kty: 'oct', k: 'c2VjcmV0' }, ...host.keys] }));
});
afterAll(() => hostServer.close());

const qiang = useQiang({
  roles: [],
  env: { JWT_SECRET: undefined, JWT_ISSUER: 'host', JWT_AUDIENCE: 'qiang' },
});
const processes = {};
beforeAll(async () => {
  await once(hostServer.listen(0, '127.0.0.1'), 'listening');
  const pems = Object.values(keys).map(({ pem }) => pem.replaceAll('\n', '\\n'));
  [processes.JWT_PUBLIC_KEY, processes.JWT_JWKS_URL] = await Promise.all([
    qiang.spawn('api', { JWT_PUBLIC_KEY: pems.join('') }),
    qiang.spawn('api', { JWT_JWKS_URL: `http://127.0.0.1:${hostServer.address().port}/jwks.json` }),
  ]);
});

const ask = (source, token) => qiang.withToken(token).get('/v1/wallet', { via: processes[source] });
const statusOf = async (source, token) => (await ask(source, token)).status;

describe.each(['JWT_PUBLIC_KEY', 'JWT_JWKS_URL'])('with %s', (source) => {
  test.each(Object.keys(keys))("%s is accepted from the host's key alone", async (algorithm) => {
    expect(await ask(source, keys[algorithm].sign())).toMatchObject({
      status: 200,
      body: { userId: 'alice' },
    });
    expect(await statusOf(source, newKey(algorithm).sign({}, { kid: keys[algorithm].jwk.kid }))).toBe(401);
  });

  test.each([
    ['another issuer', { iss: 'other' }],
    ['no issuer', { iss: undefined }],
    ['another audience', { aud: 'other' }],
    ['no audience', { aud: undefined }],
    ['no expiry', { exp: undefined }],
    ['a start in the future', { nbf: inSeconds(600) }],
    ['no user', { sub: undefined }],
  ])('a token with %s is refused', async (_name, claims) => {
    expect(await statusOf(source, keys.ES256.sign(claims))).toBe(401);
  });

  test('a token cannot choose its algorithm', async () => {
    const { pem, jwk, sign } = keys.RS256;
    const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
    const unsigned = (alg) => `${encode({ alg, kid: jwk.kid })}.${encode(usualClaims())}`;
    const hmacByPublicKey = createHmac('sha256', pem).update(unsigned('HS256')).digest('base64url');
    const tokens = [
      `${unsigned('none')}.`,
      `${unsigned('HS256')}.${hmacByPublicKey}`,
      sign({}, { algorithm: 'RS512' }),
      'a.b.c',
      '',
    ];
    expect(tally(await rush(5, (index) => ask(source, tokens[index])))).toEqual({ unauthenticated: 5 });
  });
});

test('a cached token is refused once it expires', async () => {
  const exp = inSeconds(3);
  const token = keys.EdDSA.sign({ exp });
  expect(await statusOf('JWT_PUBLIC_KEY', token)).toBe(200);
  await eventually(() => Date.now() > exp * 1000);
  expect(await statusOf('JWT_PUBLIC_KEY', token)).toBe(401);
});

describe('the key set', () => {
  const statusBy = (token) => statusOf('JWT_JWKS_URL', token);

  test('is not fetched for every unknown key', async () => {
    const stranger = newKey('EdDSA');
    const [fetchesBefore, startedAt] = [host.fetches, Date.now()];
    const responses = await rush(
      200,
      (index) => ask('JWT_JWKS_URL', stranger.sign({}, { kid: `kid${index}` })),
      { concurrency: 20 },
    );
    expect(tally(responses)).toEqual({ unauthenticated: 200 });
    expect(host.fetches - fetchesBefore).toBeLessThanOrEqual(1 + (Date.now() - startedAt) / 2000);
  });

  test('stands while the host is away, and rotates when it is back', async () => {
    const next = newKey('ES256');
    const [oldToken, newToken] = [keys.ES256.sign(), next.sign()];
    Object.assign(host, { status: 500, keys: [next.jwk] });
    await eventually(async () => (await statusBy(newToken)) === 503);
    expect(await statusBy(oldToken)).toBe(200);

    host.status = 200;
    await eventually(async () => (await statusBy(newToken)) === 200);
    expect(await statusBy(oldToken)).toBe(401);
  });
});

test.each([
  ['no key source', {}, 'Exactly one of JWT_SECRET, JWT_PUBLIC_KEY, JWT_JWKS_URL'],
  ['two key sources', { JWT_SECRET: 'x'.repeat(32), JWT_PUBLIC_KEY: keys.EdDSA.pem }, 'Exactly one of'],
  ['a key that is none', { JWT_PUBLIC_KEY: 'not a key' }, 'JWT_PUBLIC_KEY must be public keys in PEM'],
])('serve stops with %s', async (_name, env, message) => {
  expect(await qiang.cli(['serve'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});
