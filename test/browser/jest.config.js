const { projects, testTimeout } = require('../../jest.config');

const { transform, transformIgnorePatterns } = projects[0];

// Apart from `npm test`, which then needs no browser.
module.exports = {
  rootDir: '../..',
  roots: ['<rootDir>/test/browser'],
  testMatch: ['**/*.browser-spec.ts'],
  testTimeout,
  maxWorkers: 3,
  globalSetup: '<rootDir>/test/browser/global-setup.ts',
  transform,
  transformIgnorePatterns,
};
