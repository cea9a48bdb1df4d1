import { createSigner } from 'fast-jwt';
import { createHmac, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { verifierOf } from '../../dist/src/access/tokens/token-verifier';
import { loadSettings } from '../../dist/src/platform';
import { beforeMoment, eventually, rush, tally, unique, useQiang } from '../support';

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
const hostUrl = (path) => `http://127.0.0.1:${hostServer.address().port}${path}`;
beforeAll(async () => {
  await once(hostServer.listen(0, '127.0.0.1'), 'listening');
  const pems = Object.values(keys).map(({ pem }) => pem.replaceAll('\n', '\\n'));
  [processes.JWT_PUBLIC_KEY, processes.JWT_JWKS_URL] = await Promise.all([
    qiang.spawn('api', {
      JWT_PUBLIC_KEY: pems.join(''),
      JWT_CLOCK_SKEW_SECONDS: '1',
      JWT_GROUPS_CLAIM: 'realm.roles',
    }),
    qiang.spawn('api', { JWT_JWKS_URL: hostUrl('/jwks.json'), JWT_GROUPS_CLAIM: 'cognito:groups' }),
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
    ['another issuer', { iss: 'other' }, 'JWT_ISSUER'],
    ['no issuer', { iss: undefined }, 'JWT_ISSUER'],
    ['another audience', { aud: 'other' }, 'JWT_AUDIENCE'],
    ['other audiences', { aud: ['other', 'qiang2'] }, 'JWT_AUDIENCE'],
    ['no audience', { aud: undefined }, 'JWT_AUDIENCE'],
    ['another client_id', { aud: undefined, client_id: 'other' }, 'JWT_AUDIENCE'],
    ['our client_id and another audience', { aud: 'other', client_id: 'qiang' }, 'JWT_AUDIENCE'],
    ['no expiry', { exp: undefined }, 'no exp'],
    ['an expiry in the past', { exp: inSeconds(-10) }, 'expired'],
    ['a start in the future', { nbf: inSeconds(600) }, 'not valid yet'],
    ['no user', { sub: undefined }, 'sub'],
  ])('a token with %s is refused, and told why', async (_name, claims, reason) => {
    expect(await ask(source, keys.ES256.sign(claims))).toMatchObject({
      status: 401,
      body: { code: 'unauthenticated', detail: expect.stringContaining(reason) },
    });
  });

  test.each([
    ['our audience among others', { aud: ['other', 'qiang'] }],
    ["Cognito's client_id in place of an audience", { aud: undefined, client_id: 'qiang' }],
  ])('a token with %s is accepted', async (_name, claims) => {
    expect(await statusOf(source, keys.RS256.sign(claims))).toBe(200);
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

test("the host's clock may be a few seconds off", async () => {
  expect(await statusOf('JWT_JWKS_URL', keys.EdDSA.sign({ nbf: inSeconds(4) }))).toBe(200);
  const justExpired = keys.EdDSA.sign({ exp: inSeconds(0) });
  for (let time = 0; time < 2; time++) expect(await statusOf('JWT_JWKS_URL', justExpired)).toBe(200);
});

test.each([
  ['JWT_JWKS_URL', { 'cognito:groups': ['team'] }, 200],
  ['JWT_JWKS_URL', { groups: ['team'] }, 403],
  ['JWT_PUBLIC_KEY', { realm: { roles: ['team'] } }, 200],
  ['JWT_PUBLIC_KEY', { 'realm.roles': ['team'] }, 200],
  ['JWT_PUBLIC_KEY', { realm: null }, 403],
])('groups are read from the named claim: %s, %j', async (source, claims, status) => {
  const { id } = await qiang.sendCampaign({ group: 'team' });
  const user = qiang.withToken(keys.EdDSA.sign(claims)).via(processes[source]);
  expect((await user.get(`/v1/packets/${id}`)).status).toBe(status);
});

test('`qiang token` puts groups in the named claim', async () => {
  const env = { JWT_SECRET: 'x'.repeat(32), JWT_GROUPS_CLAIM: 'roles' };
  const { stdout } = await qiang.cli(['token', 'ann', '--groups', 'team'], env);
  expect(JSON.parse(Buffer.from(stdout.split('.')[1], 'base64url')).roles).toEqual(['team']);
});

test('a crowd of bad tokens is counted, and logged by its reason in a line or two with none of them', async () => {
  const via = processes.JWT_JWKS_URL;
  const count = async () => {
    const { text } = await qiang.admin.get('/metrics', { via });
    return Number(/qiang_refused_tokens_total{reason="unknown_key"} (\d+)/.exec(text)?.[1] ?? 0);
  };
  const stranger = newKey('EdDSA');
  const tokens = Array.from({ length: 100 }, (_, index) => stranger.sign({ sub: `stranger-${index}` }));
  const [before, startedAt] = [await count(), Date.now()];
  await rush(100, (index) => ask('JWT_JWKS_URL', tokens[index]));

  expect((await count()) - before).toBe(100);
  const lines = await eventually(() => via.logs.match(/"reason":"unknown_key"/g) ?? false);
  expect(lines.length).toBeLessThanOrEqual(1 + (Date.now() - startedAt) / 10_000);
  expect(via.logs).not.toMatch(/eyJ|stranger/);
});

describe('with neither issuer nor audience', () => {
  const NEITHER = { JWT_ISSUER: undefined, JWT_AUDIENCE: undefined };

  test('a key set stops the start, before anything is fetched', async () => {
    const fetchesBefore = host.fetches;
    await expect(qiang.spawn('api', { ...NEITHER, JWT_JWKS_URL: hostUrl('/jwks.json') })).rejects.toThrow(
      /JWT_JWKS_URL needs JWT_ISSUER or JWT_AUDIENCE/,
    );
    expect(host.fetches).toBe(fetchesBefore);
  });

  test.each(['JWT_ISSUER', 'JWT_AUDIENCE'])('%s will do for a key set', (name) => {
    const env = { ...qiang.env, ...NEITHER, JWT_JWKS_URL: hostUrl('/jwks.json'), [name]: 'shop' };
    expect(loadSettings(env).jwtJwksUrl).toBe(env.JWT_JWKS_URL);
  });

  test('a public key accepts no token that is addressed to some application', () => {
    const settings = loadSettings({ ...qiang.env, ...NEITHER, JWT_PUBLIC_KEY: keys.ES256.pem });
    const verify = verifierOf({ algorithm: 'ES256', key: keys.ES256.pem }, settings);

    expect(verify(keys.ES256.sign({ aud: undefined })).caller.userId).toBe('alice');
    for (const claims of [{ aud: 'other' }, { aud: ['other'] }, { aud: undefined, client_id: 'other' }])
      expect(verify(keys.ES256.sign(claims))).toBe('wrong_audience');
  });
});

test('a cached token is refused once it expires', async () => {
  const { exp, token, status } = await beforeMoment(async (at) => {
    // This process allows for a second of skew, so the token is good until that moment.
    const exp = Math.floor(Date.parse(at) / 1000);
    const token = keys.EdDSA.sign({ exp });
    return { exp, token, status: await statusOf('JWT_PUBLIC_KEY', token) };
  });
  expect(status).toBe(200);
  await eventually(() => Date.now() > (exp + 1) * 1000);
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

  test.each([
    ['larger than 262144 bytes', [{ kty: 'oct', k: 'x'.repeat(256 * 1024) }]],
    ['more than 32 keys', Array.from({ length: 32 }, () => ({ kty: 'oct' }))],
  ])('is not taken when the log says: %s', async (cause, extra) => {
    const [sound, next] = [host.keys, newKey('EdDSA')];
    host.keys = [next.jwk, ...extra];
    await eventually(async () => (await statusBy(next.sign())) === 503 && qiang.logs.includes(cause));
    expect(await statusBy(keys.RS256.sign())).toBe(200);
    host.keys = sound;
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
