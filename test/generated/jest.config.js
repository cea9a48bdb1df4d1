// These need Java, Maven and Python, so they are not in .ci/run.
module.exports = {
  ...require('../packaging/jest.config'),
  displayName: 'generated',
  testMatch: ['**/*.generated-check.ts'],
};
