/** The roles that `OPERATOR_ROLES` can narrow a token to. */
export const NARROW_ROLES = ['merchandiser', 'support', 'finance'] as const;

/** `admin` is the role of a token that is not narrowed, and may call every route. */
export type OperatorRole = 'admin' | (typeof NARROW_ROLES)[number];

type NamedRoles = [name: string, roles: OperatorRole[]];

const MIN_TOKEN_LENGTH = 32;

/** A long word may be a token that was pasted into the wrong place. */
const quoted = (word: string) => (word.length < MIN_TOKEN_LENGTH ? `"${word}"` : '"…"');

const split = (text: string, separator: string) => text.split(separator).map((part) => part.trim());

/** Reads `ann:merchandiser,bo:support+finance`. */
export function rolesByName(value: string): NamedRoles[] {
  const entries = value === '' ? [] : split(value, ',').map(namedRoles);
  const names = entries.map(([name]) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new Error(`names ${quoted(repeated)} twice. Join the roles of one name with +`);
  return entries;
}

function namedRoles(entry: string): NamedRoles {
  const [name, list, ...rest] = split(entry, ':');
  if (!name || !list || rest.length > 0)
    throw new Error('must be names with their roles, such as ann:merchandiser,bo:support+finance');
  if (name === 'admin') throw new Error('cannot narrow "admin", which is the name of ADMIN_TOKEN');
  const asked = split(list, '+');
  const unknown = asked.find((word) => !NARROW_ROLES.some((role) => role === word));
  if (unknown !== undefined)
    throw new Error(
      `gives ${quoted(name)} the unknown role ${quoted(unknown)}. The roles are ${NARROW_ROLES.join(', ')}`,
    );
  if (new Set(asked).size < asked.length) throw new Error(`gives ${quoted(name)} a role twice`);
  return [name, NARROW_ROLES.filter((role) => asked.includes(role))];
}

/** A misspelt name would leave the token that was meant with every right. */
export function namesWithoutToken(entries: NamedRoles[], tokens: { name: string }[]): string[] {
  return entries
    .filter(([name]) => !tokens.some((token) => token.name === name))
    .map(
      ([name]) =>
        `OPERATOR_ROLES names ${quoted(name)}, who has no token in OPERATOR_TOKENS or READ_ONLY_TOKENS`,
    );
}
