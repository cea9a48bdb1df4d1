import { fieldsOf } from '../../src/platform/telemetry/logger';

const CAUSE = 'vttablet: rpc error: Lock wait timeout exceeded (errno 1205) (sqlstate HY000)';

it.each([
  `${CAUSE}: Sql: "update orders set address = :address", BindVars: {address: "1 Tea\nStreet"}`,
  `${CAUSE} during query: update orders set address = '1 Tea Street'`,
])('logs an error without the statement that Vitess quotes in it: %s', (message) => {
  expect(fieldsOf(message)).toEqual({ msg: CAUSE });
  const { msg, stack } = fieldsOf(new Error(message));
  expect([msg, stack.split('\n')[0]]).toEqual([CAUSE, `Error: ${CAUSE}`]);
  expect(stack).toMatch(/\n +at /);
  expect(stack).not.toContain('Street');
});
