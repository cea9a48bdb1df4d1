// These checks load the machine and judge times, so they run one by one, and `npm test` leaves them out.
module.exports = {
  ...require('../packaging/jest.config'),
  displayName: 'rehearsals',
  testMatch: ['**/*.rehearsal-spec.ts'],
  maxWorkers: 1,
  testTimeout: 300_000,
};
