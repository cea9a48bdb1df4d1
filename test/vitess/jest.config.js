const { projects, testTimeout } = require('../../jest.config');
const { NOT_ON_VITESS } = require('./not-on-vitess');

const { transform, transformIgnorePatterns } = projects[0];

module.exports = {
  transform,
  transformIgnorePatterns,
  testTimeout,
  rootDir: '../..',
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.e2e-spec.ts', '**/*.vitess-spec.ts'],
  // The Reshard starts from two shards.
  testPathIgnorePatterns: [
    ...Object.keys(NOT_ON_VITESS),
    ...(process.env.QIANG_SHARDS === '4' ? ['reshard'] : []),
  ],
  maxWorkers: 2,
  globalSetup: '<rootDir>/test/vitess/global-setup.ts',
  globalTeardown: '<rootDir>/test/vitess/global-teardown.ts',
};
