import { namesUser } from '../../src/operations/users/anonymise';

it.each([
  ['order-42-1', '42', true],
  ['user42', '42', true],
  ['ch_3421', '42', false],
  ['for li.', 'li', true],
  ['alipay-7', 'li', false],
  ['xli.ming@example.comx', 'li.ming@example.com', true],
  ['u=li.ming%40example.com', 'li.ming@example.com', true],
  ['u%3D%25e6%259d%258e%2Bming', '李 ming', true],
  ['100%-a+b', 'a+b', true],
  ['a.c', 'abc', false],
  ['abc', 'a.c', false],
])('%s names the user %s: %s', (text, userId, expected) => {
  expect(namesUser(text, userId)).toBe(expected);
});
