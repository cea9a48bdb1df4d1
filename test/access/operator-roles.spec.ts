import { loadSettings } from '../../src/platform/config/settings';

const TOKEN = 'x'.repeat(32);

const load = (OPERATOR_ROLES) =>
  loadSettings({ OPERATOR_TOKENS: `ann:${TOKEN}`, READ_ONLY_TOKENS: `小王:${TOKEN}y`, OPERATOR_ROLES }, [
    'operatorTokens',
    'readOnlyTokens',
    'operatorRoles',
  ]).operatorRoles;

describe('OPERATOR_ROLES', () => {
  it('gives roles to the names of both kinds of token', () => {
    expect(load(undefined)).toEqual([]);
    expect(load('ann: finance + support, 小王:merchandiser')).toEqual([
      ['ann', ['support', 'finance']],
      ['小王', ['merchandiser']],
    ]);
  });

  it.each([
    ['Ann:support', 'names "Ann", who has no token in OPERATOR_TOKENS or READ_ONLY_TOKENS'],
    ['ann:suport', 'gives "ann" the unknown role "suport". The roles are merchandiser, support, finance'],
    ['ann:admin', 'gives "ann" the unknown role "admin"'],
    ['ann:support+', 'gives "ann" the unknown role ""'],
    ['ann:support+support', 'gives "ann" a role twice'],
    ['ann:support,ann:finance', 'names "ann" twice. Join the roles of one name with +'],
    ['admin:support', 'cannot narrow "admin", which is the name of ADMIN_TOKEN'],
    ['ann:support,finance', 'must be names with their roles'],
    ['ann:', 'must be names with their roles'],
    [`ann:${TOKEN}:support`, 'must be names with their roles'],
    [`${TOKEN}:support`, 'names "…", who has no token'],
    [`ann:${TOKEN}`, 'gives "ann" the unknown role "…"'],
  ])('refuses %s', (value, message) => {
    expect(() => load(value)).toThrow(`OPERATOR_ROLES ${message}`);
    expect(() => load(value)).not.toThrow(TOKEN);
  });
});
