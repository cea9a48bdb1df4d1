// Tests are only transpiled: `npm run typecheck` checks the source, and tests carry no annotations.
const transpile = [
  'ts-jest',
  {
    diagnostics: false,
    tsconfig: {
      isolatedModules: true,
      allowJs: true,
      module: 'commonjs',
      moduleResolution: 'node10',
    },
  },
];

// These are published only as ES modules, which Node can require and Jest cannot.
const esModules = ['content-disposition', 'jose', 'p-limit', 'yocto-queue'].join('|');

const shared = {
  transform: { '\\.ts$': transpile, [`/node_modules/(${esModules})/.+\\.js$`]: transpile },
  transformIgnorePatterns: [`/node_modules/(?!(.+/)?(${esModules})/)`],
};

module.exports = {
  // For two cores, because a file spends most of its time waiting.
  maxWorkers: 5,
  testSequencer: require.resolve('./test/support/sequencer'),
  testTimeout: 120_000,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      roots: ['<rootDir>/test'],
      testMatch: ['**/*.spec.ts'],
      setupFiles: ['reflect-metadata'],
    },
    {
      ...shared,
      displayName: 'e2e',
      roots: ['<rootDir>/test'],
      testMatch: ['**/*.e2e-spec.ts'],
      globalSetup: '<rootDir>/test/support/global-setup.ts',
      globalTeardown: '<rootDir>/test/support/global-teardown.ts',
    },
  ],
};
