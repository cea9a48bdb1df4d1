const FOUNDATIONS = ['platform', 'access', 'events'];

/** What each module may import. */
const CORE = {
  platform: [],
  access: ['platform'],
  events: ['platform', 'access'],
  gate: ['platform', 'access'],
  providers: ['platform', 'access'],
  reports: ['platform'],
  attempts: ['platform', 'access', 'reports'],
  wallets: FOUNDATIONS,
  packets: [...FOUNDATIONS, 'gate', 'wallets'],
  verifier: [],
  seckill: [...FOUNDATIONS, 'gate', 'providers', 'verifier'],
  lines: ['platform', 'access', 'seckill'],
  rooms: [...FOUNDATIONS, 'gate', 'seckill', 'lines'],
  orders: [...FOUNDATIONS, 'gate', 'seckill', 'rooms', 'providers', 'reports'],
  promotions: [...FOUNDATIONS, 'gate', 'seckill', 'orders', 'verifier'],
  raffles: [...FOUNDATIONS, 'gate', 'seckill', 'lines', 'orders', 'verifier'],
  refunds: [...FOUNDATIONS, 'orders', 'packets', 'wallets', 'providers'],
  rains: [...FOUNDATIONS, 'gate', 'wallets', 'packets', 'refunds', 'reports'],
  'take-backs': [...FOUNDATIONS, 'gate', 'wallets'],
  payments: [...FOUNDATIONS, 'orders', 'refunds', 'wallets', 'providers'],
  checkouts: [...FOUNDATIONS, 'seckill', 'orders', 'payments', 'refunds', 'providers'],
  delivery: [...FOUNDATIONS, 'seckill', 'orders', 'checkouts'],
  payouts: [...FOUNDATIONS, 'wallets', 'providers'],
  'top-ups': [...FOUNDATIONS, 'wallets', 'providers', 'checkouts', 'payouts'],
  rehearsals: ['platform', 'access', 'gate', 'seckill', 'orders'],
  crowd: [],
  recovery: [
    ...FOUNDATIONS,
    'wallets',
    'providers',
    'seckill',
    'orders',
    'payments',
    'refunds',
    'checkouts',
    'payouts',
    'top-ups',
  ],
};

const MODULES = {
  ...CORE,
  client: [],
  reconciliation: [
    ...FOUNDATIONS,
    'gate',
    'providers',
    'orders',
    'refunds',
    'payments',
    'checkouts',
    'payouts',
    'top-ups',
    'recovery',
    'features',
  ],
  'operations/operators': ['platform', 'access', 'refunds'],
  'operations/spreadsheets': Object.keys(CORE),
  'operations/exports': [...Object.keys(CORE), 'operations/spreadsheets'],
  'operations/money': [
    ...FOUNDATIONS,
    'orders',
    'providers',
    'top-ups',
    'reconciliation',
    'operations/exports',
    'operations/spreadsheets',
  ],
  'operations/users': [
    ...FOUNDATIONS,
    'gate',
    'wallets',
    'seckill',
    'orders',
    'reports',
    'reconciliation',
    'operations/operators',
  ],
  'operations/doctor': ['platform', 'access', 'providers'],
  'operations/retention': ['platform', 'events', 'gate', 'reconciliation'],
  'operations/metrics': [
    ...FOUNDATIONS,
    'gate',
    'providers',
    'reports',
    'attempts',
    'reconciliation',
    'operations/users',
    'features',
  ],
  'operations/console': Object.keys(CORE),
};

/** `features` is the list in `src/features.ts`, through which the shared machinery knows the features. */
const inside = (modules) => `^src/(${modules.join('|')})(/|\\.ts$)`;

const arrows = Object.entries(MODULES).map(([name, allowed]) => ({
  name: `${name}-imports-only-what-is-below-it`,
  from: { path: inside([name]) },
  to: { path: '^src/', pathNot: inside([name, ...allowed]) },
}));

const rules = [
  ...arrows,
  { name: 'no-cycles', from: {}, to: { circular: true } },
  {
    name: 'enter-a-module-by-its-index',
    from: { path: '^src/(operations/[^/]+|[^/]+)' },
    to: { path: '^src/[^/]+/', pathNot: ['^src/$1/', '^src/(operations/|)[^/]+/index\\.ts$', '^src/cli/'] },
  },
  {
    name: 'every-module-is-on-the-map',
    from: {},
    to: { path: '^src/[^/]+/', pathNot: inside([...Object.keys(MODULES), 'cli']) },
  },
  {
    name: 'no-development-dependency-at-run-time',
    from: { path: '^src/' },
    to: { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['type-only'], pathNot: '/@types/' },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
