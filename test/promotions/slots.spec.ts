import fc from 'fast-check';
import { planSlots } from '../../src/promotions/slots';

const plan = (fields) =>
  planSlots({ timeZone: 'America/New_York', times: ['10:00'], minutes: 60, ...fields });
const startsOf = (fields) => plan(fields).map(({ startsAt }) => startsAt.toISOString().slice(5, 16));

test('slots are in order, and include the last day', () => {
  expect(
    startsOf({
      timeZone: 'Asia/Shanghai',
      from: '2030-11-30',
      until: '2030-12-01',
      times: ['20:00', '00:00'],
    }),
  ).toEqual(['11-29T16:00', '11-30T12:00', '11-30T16:00', '12-01T12:00']);
});

test('slots keep local time across daylight saving', () => {
  expect(startsOf({ from: '2030-03-09', until: '2030-03-10' })).toEqual(['03-09T15:00', '03-10T14:00']);
  expect(startsOf({ from: '2030-11-02', until: '2030-11-03' })).toEqual(['11-02T14:00', '11-03T15:00']);
});

test('a time that the clocks skip comes an hour later, and one that they repeat comes once', () => {
  expect(startsOf({ from: '2030-03-10', until: '2030-03-10', times: ['02:30'] })).toEqual(['03-10T07:30']);
  expect(startsOf({ from: '2030-11-03', until: '2030-11-03', times: ['01:30'] })).toEqual(['11-03T05:30']);
});

const hoursOf = (fields) => plan(fields).map(({ startsAt, endsAt }) => (endsAt - startsAt) / 3_600_000);
const wholeDays = { times: ['00:00'], minutes: 1_440 };

test.each([
  ['Europe/Paris', '2099-03-28', '2099-03-30', [24, 23, 24]],
  ['Europe/Paris', '2099-10-24', '2099-10-26', [24, 25, 24]],
  ['Australia/Lord_Howe', '2030-04-06', '2030-04-07', [24, 24.5]],
  // Midnight is skipped in Havana, and comes twice in autumn.
  ['America/Havana', '2030-03-09', '2030-03-10', [24, 23]],
  ['America/Havana', '2030-11-02', '2030-11-03', [24, 25]],
  ['Pacific/Apia', '2011-12-29', '2011-12-31', [24, 24]],
])('whole days in %s from %s follow the clock', (timeZone, from, until, hours) => {
  expect(hoursOf({ ...wholeDays, timeZone, from, until })).toEqual(hours);
});

test('a slot in the skipped hour keeps its length if there is room, and is left out if there is none', () => {
  const night = { from: '2030-03-10', until: '2030-03-10', minutes: 30 };
  expect(hoursOf({ ...night, times: ['02:00', '02:30'] })).toEqual([0.5, 0.5]);
  expect(startsOf({ ...night, times: ['01:30', '02:00', '02:30', '03:00'] })).toEqual([
    '03-10T06:30',
    '03-10T07:00',
  ]);
});

test('slots that overlap by the clock are refused', () => {
  const days = { from: '2030-03-01', until: '2030-03-10' };
  expect(plan({ ...days, minutes: 1_441 }).fields.errors).toMatchObject([
    { field: 'slots.times', code: 'overlapping_slots', values: { day: '2030-03-02', time: '10:00' } },
  ]);
});

describe('around a change of the clock', () => {
  const MINUTE = 60_000;
  const CHANGES = [
    ['Europe/Paris', '2099-03-29', '2099-10-25'],
    ['America/New_York', '2030-03-10', '2030-11-03'],
    ['America/Havana', '2030-03-10', '2030-11-03'],
    ['America/Santiago', '2030-09-08', '2030-04-07'],
    ['Australia/Lord_Howe', '2030-10-06', '2030-04-07'],
    ['Pacific/Chatham', '2030-09-29', '2030-04-07'],
    ['Antarctica/Troll', '2030-03-31', '2030-10-27'],
  ].flatMap(([timeZone, ...days]) => {
    const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
    const readingAt = (time) => Date.parse(`${format.format(time).replace(' ', 'T')}Z`);
    return days.map((day) => ({ timeZone, dayMs: Date.parse(day), readingAt }));
  });
  const iso = (ms) => new Date(ms).toISOString();

  const cases = fc
    .record({
      change: fc.constantFrom(...CHANGES),
      step: fc.constantFrom(30, 45, 60, 90, 120, 480, 720, 1_440),
      offset: fc.nat(16).map((quarters) => quarters * 15),
      daysAfter: fc.nat(1),
      share: fc.constantFrom(1, 1, 1 / 3),
    })
    .map(({ change: { timeZone, dayMs, readingAt }, step, offset, daysAfter, share }) => {
      const [fromMs, perDay, minutes] = [dayMs - 1_440 * MINUTE, 1_440 / step, Math.round(step * share)];
      const starts = Array.from(
        { length: perDay * (2 + daysAfter) },
        (_, index) => fromMs + ((offset % step) + index * step) * MINUTE,
      );
      const times = starts.slice(0, perDay).map((start) => iso(start).slice(11, 16));
      const days = { from: iso(fromMs).slice(0, 10), until: iso(starts.at(-1)).slice(0, 10) };
      return { fields: { timeZone, times, minutes, ...days }, starts, touch: share === 1, readingAt };
    });

  test('slots never overlap, those that touch leave no gap, and each starts when the clock first shows its time', () => {
    for (const { dayMs, readingAt } of CHANGES) {
      const offsets = [-2, 2].map((days) => dayMs + days * 1_440 * MINUTE).map((ms) => readingAt(ms) - ms);
      expect(offsets[0]).not.toBe(offsets[1]);
    }
    const holds = ({ fields, starts, touch, readingAt }) => {
      const slots = plan(fields);
      const gaps = slots.slice(1).map(({ startsAt }, index) => startsAt - slots[index].endsAt);
      expect(gaps.filter((gap) => (touch ? gap !== 0 : gap < 0))).toEqual([]);
      expect(slots.filter(({ startsAt, endsAt }) => endsAt <= startsAt)).toEqual([]);

      const offsets = [slots[0].startsAt - 1_440 * MINUTE, +slots.at(-1).endsAt + 1_440 * MINUTE].map(
        (ms) => readingAt(ms) - ms,
      );
      const firstShown = (reading) =>
        Math.min(...offsets.map((offset) => reading - offset).filter((ms) => readingAt(ms) === reading));
      const endsByStart = new Map(slots.map(({ startsAt, endsAt }) => [+startsAt, +endsAt]));
      for (const start of starts.filter((each) => firstShown(each) < Infinity)) {
        const endMs = firstShown(start + fields.minutes * MINUTE);
        expect(endsByStart.get(firstShown(start))).toEqual(endMs < Infinity ? endMs : expect.any(Number));
      }
    };
    fc.assert(fc.property(cases, holds), {
      seed: Number(process.env.MODEL_SEED ?? 1),
      numRuns: Number(process.env.MODEL_RUNS ?? 50),
    });
  });
});
