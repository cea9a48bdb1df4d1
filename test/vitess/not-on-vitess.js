/** The files that `npm run test:vitess` leaves out, and why. Single tests say so themselves, with `itOnOneServer`. */
exports.NOT_ON_VITESS = {
  'test/cli/dev.e2e-spec.ts': '`qiang dev` starts one MySQL of its own.',
  'test/cli/local-servers.e2e-spec.ts': 'It is about that MySQL.',
  'test/platform/mysql-failovers.e2e-spec.ts':
    'It makes one server read-only and restores its backups. The drill fails Vitess over.',
};
