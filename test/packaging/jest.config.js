// These checks install more programs and take minutes, so `npm test` leaves them out.
const { join } = require('node:path');
const { projects, ...settings } = require('../../jest.config');

module.exports = {
  ...settings,
  ...projects.find(({ displayName }) => displayName === 'e2e'),
  displayName: 'packaging',
  rootDir: join(__dirname, '../..'),
  testMatch: ['**/*.check.ts'],
};
