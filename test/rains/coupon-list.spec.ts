import { readCoupons } from '../../dist/src/rains/coupon-list';

const read = (text) => readCoupons(Buffer.from(text), 2);

it.each(['007\nab C', '\ufeffCode\r\n007\r\nab C\r\n', '\n "007" \r\r"ab C"', '券码,\n007,\n,\nab C,'])(
  'reads the list %j',
  (text) => expect([...read(text).keys()]).toEqual(['007', 'ab C']),
);

it.each([
  ['A\nB,5%', 'not_a_coupon', { line: 2 }],
  ['1.23457E+15\nB', 'not_a_coupon', { line: 1 }],
  ['A\nB\u200b', 'not_a_coupon', { line: 2 }],
  ['A\n\nA', 'repeated_coupon', { line: 3 }],
  ['Our list\nA\nB', 'coupon_count', { expected: 2, actual: 3 }],
  ['', 'coupon_count', { expected: 2, actual: 0 }],
])('refuses the list %j', (text, code, values) => {
  expect(read(text).fields.errors).toMatchObject([{ code, values }]);
});
