import { idRanges, keysetPages } from '../../src/platform/database/keyset';

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

it.each([
  [[], []],
  [[1, 2], [[1, 2]]],
  [
    [1, 2, 3],
    [[1, 2], [3]],
  ],
])('reads %j in pages, none of them empty', async (rows, pages) => {
  const read = async (after) => rows.filter((row) => row > after).slice(0, 2);
  expect(await all(keysetPages(0, 2, read, (row) => row))).toEqual(pages);
});

it('cuts ids into ranges that meet, and stops at the end', async () => {
  const ahead = async (from) => ['c', 'f'].find((id) => id > from);
  expect((await all(idRanges('a', 'e', ahead))).join(' ')).toBe('a,c c,e');
  expect((await all(idRanges('a', 'z', ahead))).join(' ')).toBe('a,c c,f f,z');
});
