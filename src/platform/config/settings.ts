import { namesWithoutToken, rolesByName } from './operator-roles';
import {
  addressRange,
  certificateFile,
  integer,
  listOf,
  matching,
  namedToken,
  oneOf,
  optional,
  type Parser,
  rateUpTo,
  required,
  secret,
  text,
  url,
  webAddress,
  withDefault,
} from './parsers';
import { missingProviderSettings, PROVIDER_PARSERS, variableOf } from './provider-settings';
import { badTracingSettings } from './tracing-settings';

/** Each setting is read from the variable that has its name in capitals: `mysqlUrl` from `MYSQL_URL`. */
const PARSERS = {
  host: withDefault('127.0.0.1', text),
  port: withDefault('3000', integer(0, 65_535)),
  trustProxy: withDefault('', listOf(addressRange)),
  corsOrigins: withDefault(
    '',
    listOf(matching(/^(\*|https?:\/\/[^/\s]+)$/, 'origins such as https://shop.example')),
  ),
  logLevel: withDefault('info', oneOf('debug', 'info', 'warn', 'error')),
  tracesPerSecond: withDefault('100', integer(1, 100_000)),

  mysqlUrl: required(url('mysql')),
  mysqlPoolSize: withDefault('20', integer(4, 1_000)),
  mysqlAcceptDataLoss: withDefault('false', oneOf('false', 'true')),

  redisUrl: required(listOf(url('redis', 'rediss'))),
  redisMode: withDefault('standalone', oneOf('standalone', 'cluster', 'sentinel')),
  redisPrefix: withDefault(
    'qiang',
    matching(/^[\w-]{1,64}$/, '1 to 64 letters, digits, dashes or underscores'),
  ),
  redisCaFile: optional(certificateFile),
  redisSentinelName: withDefault('mymaster', text),
  redisSentinelPassword: optional(text),

  jwtSecret: optional(secret),
  jwtPublicKey: optional(text),
  jwtJwksUrl: optional(webAddress),
  jwtJwksRefreshSeconds: withDefault('300', integer(5, 86_400)),
  jwtIssuer: optional(text),
  jwtAudience: optional(text),
  jwtGroupsClaim: withDefault('groups', text),
  jwtClockSkewSeconds: withDefault('5', integer(0, 300)),
  adminToken: required(listOf(secret)),
  operatorTokens: withDefault('', listOf(namedToken)),
  readOnlyTokens: withDefault('', listOf(namedToken)),
  operatorRoles: withDefault('', rolesByName),

  rateLimitUser: withDefault('20/1', rateUpTo(100_000)),
  /** Left out, it is `undefined`, and sends get as many as `rateLimitUser` allows. */
  rateLimitSend: (value) => (value === undefined ? undefined : rateUpTo(100_000)(value)),
  rateLimitIp: withDefault('off', rateUpTo(100_000)),
  rateLimitPassphrase: withDefault('5/60', rateUpTo(100)),
  blocklistLimit: withDefault('200000', integer(1, 10_000_000)),
  challengeDifficulty: withDefault('2000', integer(1, 10_000_000)),
  challengeTtlSeconds: withDefault('120', integer(1, 3_600)),
  challengeSecret: optional(secret),

  overloadRequests: withDefault('10000', integer(1, 1_000_000)),
  overloadDelayMs: withDefault('1000', integer(10, 600_000)),
  requestTimeoutSeconds: withDefault('30', integer(1, 3_600)),
  keepAliveSeconds: withDefault('75', integer(1, 3_600)),

  journalLimit: withDefault('20000', integer(1, 1_000_000)),
  directLimit: withDefault('2000', integer(1, 100_000)),

  currency: withDefault('CNY', matching(/^[A-Z]{3}$/, 'an ISO 4217 code such as CNY')),
  packetMaxCount: withDefault('500', integer(1, 1_000_000)),
  packetMaxAmount: withDefault('2000000', integer(1, 1e12)),
  packetStrategy: withDefault('realtime', oneOf('realtime', 'presplit', 'database')),

  payouts: withDefault('off', oneOf('off', 'on')),
  winningsHoldSeconds: withDefault('86400', integer(0, 30 * 86_400)),

  retentionDays: optional(integer(1, 36_500)),

  rehearsals: withDefault('off', oneOf('off', 'on')),

  drandUrl: optional((value) => (value === 'off' ? value : webAddress(value))),

  webhookUrl: optional(webAddress),
  webhookSecret: optional(
    listOf(
      matching(
        /^whsec_(?=.{32})([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
        'whsec_ and then 24 or more bytes in base64, or several of those separated by commas',
      ),
    ),
  ),
  webhookConcurrency: withDefault('200', integer(1, 2_000)),
  webhookEvents: optional(listOf(text)),

  ...PROVIDER_PARSERS,
} satisfies Record<string, Parser<unknown>>;

const KEY_SOURCES = ['JWT_SECRET', 'JWT_PUBLIC_KEY', 'JWT_JWKS_URL'];

type Name = keyof typeof PARSERS;
export type Settings = { readonly [N in Name]: ReturnType<(typeof PARSERS)[N]> };

export const SETTINGS = Symbol('settings');

/** Something that the operator must put right before Qiang can start. The message says what. */
export class SetupError extends Error {}

/** Reads all settings, or only those named, and reports every bad one at once. */
export function loadSettings<N extends Name = Name>(
  env: NodeJS.ProcessEnv,
  names = Object.keys(PARSERS) as N[],
): Pick<Settings, N> {
  const settings: Record<string, unknown> = {};
  const faults: string[] = [];
  for (const name of names) {
    const variable = variableOf(name);
    try {
      settings[name] = PARSERS[name](env[variable] || undefined);
    } catch (error) {
      faults.push(`${variable} ${(error as Error).message}`);
    }
  }
  if ('jwtJwksUrl' in settings && KEY_SOURCES.filter((variable) => env[variable]).length !== 1)
    faults.push(`Exactly one of ${KEY_SOURCES.join(', ')} is required`);
  if (settings.jwtJwksUrl && !env.JWT_ISSUER && !env.JWT_AUDIENCE)
    faults.push(
      "JWT_JWKS_URL needs JWT_ISSUER or JWT_AUDIENCE, and best both, since the same keys may sign other applications' tokens",
    );
  const { operatorRoles, operatorTokens, readOnlyTokens } = settings as Partial<Settings>;
  if (operatorRoles && operatorTokens && readOnlyTokens)
    faults.push(...namesWithoutToken(operatorRoles, [...operatorTokens, ...readOnlyTokens]));
  if ('publicUrl' in settings) faults.push(...missingProviderSettings(env));
  if ('tracesPerSecond' in settings) faults.push(...badTracingSettings(env));
  if (faults.length > 0) throw new SetupError(`Bad settings:\n  ${faults.join('\n  ')}`);
  return settings as Pick<Settings, N>;
}
