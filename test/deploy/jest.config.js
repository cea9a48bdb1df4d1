// These need a container runtime and Kubernetes' programs, so they are not in .ci/run.
module.exports = {
  ...require('../packaging/jest.config'),
  displayName: 'deploy',
  testMatch: ['**/*.deploy-check.ts'],
};
