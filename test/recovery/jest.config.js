// This check needs MySQL's client programs and takes minutes, so `npm test` leaves it out.
module.exports = {
  ...require('../packaging/jest.config'),
  displayName: 'restore',
  testMatch: ['**/*.restore-spec.ts'],
  testTimeout: 600_000,
};
