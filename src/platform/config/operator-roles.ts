/** The roles that `OPERATOR_ROLES` can narrow a token to. */
export const NARROW_ROLES = ['merchandiser', 'support', 'finance'] as const;

/** `admin` is the role of a token that is not narrowed, and may call every route. */
export type OperatorRole = 'admin' | (typeof NARROW_ROLES)[number];

/** Reads `ann:merchandiser,bo:support+finance`. A mistake is told by its place, in case a token was pasted there. */
export function rolesByName(value: string): [name: string, roles: OperatorRole[]][] {
  const entries = value === '' ? [] : value.split(',').map((entry) => entry.split(':').map(trimmed));
  return entries.map(([name, list, ...rest], index) => {
    const flaw = (what: string) => new Error(`entry ${index + 1} ${what}`);
    if (!name || !list || rest.length > 0)
      throw flaw('must be name:role, or name:role+role, as in ann:merchandiser,bo:support+finance');
    const first = entries.findIndex(([other]) => other === name);
    if (first < index) throw flaw(`repeats the name of entry ${first + 1}. Join its roles with +`);
    const asked = list.split('+').map(trimmed);
    const roles = NARROW_ROLES.filter((role) => asked.includes(role));
    if (new Set(asked).size < asked.length) throw flaw('has a role twice');
    if (roles.length < asked.length)
      throw flaw(`has an unknown role. The roles are ${NARROW_ROLES.join(', ')}`);
    return [name, roles];
  });
}

const trimmed = (text: string) => text.trim();
