const { projects, testTimeout } = require('../../jest.config');
const { NOT_ON_VITESS } = require('./not-on-vitess');

const { transform, transformIgnorePatterns } = projects[0];
const fourShards = process.env.QIANG_SHARDS === '4';

module.exports = {
  transform,
  transformIgnorePatterns,
  testTimeout,
  rootDir: '../..',
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.e2e-spec.ts', '**/*.vitess-spec.ts'],
  // The Reshard starts from two shards.
  testPathIgnorePatterns: [...Object.keys(NOT_ON_VITESS), ...(fourShards ? ['reshard'] : [])],
  // Each worker has a cluster of its own, and one of four shards already has nine MySQL servers.
  maxWorkers: fourShards ? 1 : 2,
  globalSetup: '<rootDir>/test/vitess/global-setup.ts',
  globalTeardown: '<rootDir>/test/vitess/global-teardown.ts',
};
