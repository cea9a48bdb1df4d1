import { Backlog, shed } from '../../src/attempts/backlog';

const LIMITS = { rows: 6, rowsOfGroup: 4, rowsOfUser: 2, groups: 4 };

function backlogWith(...refusals) {
  const backlog = new Backlog(LIMITS);
  refusals.forEach((refusal, atMs) => {
    const [subjectId, code, userId] = refusal.split(' ');
    backlog.add(subjectId, code, userId, { count: 1, firstMs: atMs, lastMs: atMs });
  });
  return backlog;
}

const crowd = (group, size) => Array.from({ length: size }, (_, index) => `${group} u${index}`);
const texts = (rows) =>
  rows.map((row) => `${row.subjectId || '?'} ${row.code} ${row.userId || '?'} ${row.count}`);

it("adds up a user's refusals with one code at one subject", () => {
  const backlog = backlogWith('teapot paused li', 'teapot ended li', 'teapot paused li');
  expect(backlog.take(9)).toEqual([
    { subjectId: 'teapot', code: 'paused', userId: 'li', count: 2, firstMs: 0, lastMs: 2 },
    { subjectId: 'teapot', code: 'ended', userId: 'li', count: 1, firstMs: 1, lastMs: 1 },
  ]);
  expect(backlog.isEmpty).toBe(true);
});

it('counts what a crowd has no room for, tells that first, and lets others pass the crowd', () => {
  const backlog = backlogWith('teapot sold_out u0', ...crowd('teapot sold_out', 10), 'kettle blocked li');
  expect(texts(backlog.take(2))).toEqual(['teapot sold_out ? 6', 'kettle blocked li 1']);
  expect(texts(backlog.take(9))).toEqual(
    ['u0 2', 'u1 1', 'u2 1', 'u3 1'].map((end) => `teapot sold_out ${end}`),
  );
});

it('holds no more rows than its limit, and has room again once they are taken', () => {
  const backlog = backlogWith(...crowd('teapot sold_out', 4), ...crowd('kettle sold_out', 4));
  const rows = backlog.take(99);
  expect([rows.length, texts(rows.filter(({ userId }) => !userId))]).toEqual([7, ['kettle sold_out ? 2']]);
  backlog.putBack(rows);
  expect(texts(backlog.take(99)).sort()).toEqual(texts(rows).sort());
  backlog.putBack(rows.map(shed));
  expect(texts(backlog.take(99)).sort()).toEqual(['kettle sold_out ? 4', 'teapot sold_out ? 4']);
});

it('gives a bot that makes up ids a few rows, and none for what cannot be an id', () => {
  const madeUp = Array.from({ length: 50 }, (_, index) => `madeup${index} blocked bot`);
  expect(texts(backlogWith('NO! blocked bot', ...madeUp, 'teapot paused li').take(99))).toEqual([
    'madeup0 blocked bot 1',
    'madeup1 blocked bot 1',
    '? blocked ? 48',
    'teapot paused li 1',
  ]);
});

it('holds few groups, however many users make up ids', () => {
  const rows = backlogWith(...Array.from({ length: 50 }, (_, n) => `madeup${n} blocked bot${n}`)).take(99);
  expect(texts(rows).slice(LIMITS.groups)).toEqual(['? blocked ? 46']);
});
