import { validateSync } from 'class-validator';
import { is, Nullable, Optional, Required, validate } from '../../dist/src/platform';
import { readDto } from '../../dist/src/platform/http/dto';
import { passesQuickCheck } from '../../dist/src/platform/http/quick-check';

class Item {}
Required(is.money)(Item.prototype, 'amount');

const RULES = {
  ...Object.fromEntries(Object.entries(is).filter(([, rule]) => typeof rule !== 'function')),
  digits: is.digits(1, 5),
  text: is.text(2),
  oneOf: is.oneOf(['a']),
  object: is.object(Item),
  objects: is.listOf(is.object(Item), 2),
  userIds: is.listOf(is.userId, 2),
};

const VALUES = [
  ...[undefined, null, 0, 0.5, 1, 1e12 + 1, true, 'true', '', '1', 'a', 'a\0', 'abcdef', 'UTC', 'http://a.b'],
  ...['cn', 'XX', '2030-02-28', '2030-02-30', '2030-11-11T10:00:00Z', '2200-01-01T00:00:00Z'],
  ...[{}, { a: 'b' }, { amount: 0 }, { amount: 1 }, [], ['a'], ['a', null], ['a', 'b', 'c']],
  ...[[{ amount: 1 }], [{ amount: 1 }, {}], [[{ amount: 1 }]]],
];

function dtoWith(decorator) {
  class Parent {}
  decorator(Parent.prototype, 'field');
  return class extends Parent {};
}

it.each(Object.keys(RULES))('the quick check agrees with class-validator on %s', (name) => {
  for (const presence of [Required, Optional, Nullable]) {
    const type = dtoWith(presence(RULES[name]));
    const dtos = VALUES.map((field) => readDto(type, { field }, '', []));
    const valid = dtos.filter((dto) => validateSync(dto).length === 0);
    expect(dtos.filter(passesQuickCheck)).toEqual(valid);
    expect(valid).not.toEqual([]);
    expect(valid).not.toEqual(dtos);
  }
});

it('counts a variation selector as a character, as MySQL does', () => {
  const { fields } = validate(dtoWith(Required(is.text(2))), { field: 'a❤\ufe0f' });
  expect(fields.errors).toMatchObject([{ code: 'bad_length', values: { minLength: 1, maxLength: 2 } }]);
});
