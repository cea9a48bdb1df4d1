import { createPrivateKey, createPublicKey, type KeyObject, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

/** Turns a variable's text into its value, or throws what it must be. The message never holds the text. */
export type Parser<T> = (text: string | undefined) => T;
type TextParser<T> = (text: string) => T;

export function ensure(condition: boolean, mustBe: string): asserts condition {
  if (!condition) throw new Error(`must be ${mustBe}`);
}

export function required<T>(parse: TextParser<T>): Parser<T> {
  return (text) => {
    if (text === undefined) throw new Error('is required');
    return parse(text);
  };
}

export function optional<T>(parse: TextParser<T>): Parser<T | null> {
  return (text) => (text === undefined ? null : parse(text));
}

export function withDefault<T>(fallback: string, parse: TextParser<T>): Parser<T> {
  return (text) => parse(text ?? fallback);
}

export const text: TextParser<string> = (value) => value;

export function matching(pattern: RegExp, mustBe: string): TextParser<string> {
  return (value) => {
    ensure(pattern.test(value), mustBe);
    return value;
  };
}

export const secret = matching(/^.{32,}$/s, '32 characters or more');

export const namedToken: TextParser<{ name: string; token: string }> = (value) => {
  const [, name, token] = /^([\p{L}\p{N}_.@-]{1,64}):([!-~]{32,})$/u.exec(value) ?? [];
  ensure(
    name !== undefined && token !== undefined,
    'name:token pairs separated by commas, each token 32 ASCII characters or more with no space',
  );
  return { name, token };
};

export function integer(min: number, max: number): TextParser<number> {
  return (value) => {
    ensure(/^\d+$/.test(value) && +value >= min && +value <= max, `a whole number from ${min} to ${max}`);
    return +value;
  };
}

export function oneOf<const T extends string>(...choices: T[]): TextParser<T> {
  return (value) => {
    const choice = choices.find((each) => each === value);
    ensure(choice !== undefined, `one of ${choices.join(', ')}`);
    return choice;
  };
}

export function listOf<T>(parse: TextParser<T>): TextParser<T[]> {
  return (value) => (value === '' ? [] : value.split(',').map((item) => parse(item.trim())));
}

export function url(...schemes: string[]): TextParser<string> {
  return (value) => {
    const scheme = URL.parse(value)?.protocol.slice(0, -1) ?? '';
    ensure(schemes.includes(scheme), `a URL that starts with ${schemes.join(':// or ')}://`);
    return value;
  };
}

/** The value is the file's text. */
export const certificateFile: TextParser<string> = (path) => {
  try {
    const pem = readFileSync(path, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new Error('must be the path of a readable file of PEM certificates');
  }
};

/** `\n` may stand for a line break, since a file of settings has none. */
const withLineBreaks = (value: string) => value.replaceAll('\\n', '\n');

const PEM_LABELS = { private: ['PRIVATE KEY', 'RSA PRIVATE KEY'], public: ['PUBLIC KEY'] };

/** A key in PEM, or only the base64 between its BEGIN and END lines, which is what Alipay's tool prints. */
export function rsaKey(kind: 'private' | 'public'): TextParser<KeyObject> {
  const read = (pem: string) => {
    try {
      return (kind === 'private' ? createPrivateKey : createPublicKey)(pem);
    } catch {
      return undefined;
    }
  };
  return (value) => {
    const given = withLineBreaks(value);
    const bare = given.replace(/\s/g, '');
    const wrapped = PEM_LABELS[kind].map(
      (label) => `-----BEGIN ${label}-----\n${bare}\n-----END ${label}-----`,
    );
    const key = [given, ...wrapped].map(read).find(Boolean);
    ensure(key?.asymmetricKeyType === 'rsa', `an RSA ${kind} key in PEM or in bare base64`);
    return key;
  };
}

/** Certificates in PEM, or the path of a file of them. The value is the PEM of each. */
export const certificates: TextParser<[string, ...string[]]> = (value) => {
  try {
    const pem = value.includes('-----BEGIN') ? withLineBreaks(value) : readFileSync(value, 'utf8');
    const [first = '', ...others] =
      pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
    for (const each of [first, ...others]) new X509Certificate(each);
    return [first, ...others];
  } catch {
    throw new Error('must be certificates in PEM, or the path of a readable file of them');
  }
};

/** `fetch` refuses a URL with a user name or password in it. */
export const webAddress: TextParser<string> = (value) => {
  const { username, password } = new URL(url('https', 'http')(value));
  ensure(!username && !password, 'a URL with no user name or password');
  return value;
};

export const addressRange: TextParser<string> = (value) => {
  const [, address = '', bits = '1'] = /^([^/]+)(?:\/(\d+))?$/.exec(value) ?? [];
  const version = isIP(address);
  ensure(version > 0 && +bits >= 1 && +bits <= (version === 4 ? 32 : 128), 'IP addresses or CIDR ranges');
  return value;
};

export interface Rate {
  count: number;
  windowMs: number;
}

export function rateUpTo(maxCount: number): TextParser<Rate | null> {
  return (value) => {
    if (value === 'off') return null;
    const [, count = 0, seconds = 0] = (/^(\d+)\/(\d+)$/.exec(value) ?? []).map(Number);
    ensure(
      count >= 1 && count <= maxCount && seconds >= 1 && seconds <= 86_400,
      `off, or count/seconds such as 20/1, with a count from 1 to ${maxCount} and 1 to 86400 seconds`,
    );
    return { count, windowMs: seconds * 1_000 };
  };
}
