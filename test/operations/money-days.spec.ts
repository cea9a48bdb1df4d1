import { daysOf } from '../../src/operations/money/days';
import { providerFiguresOf } from '../../src/operations/money/provider-figures';

const NOW = new Date('2030-11-11T20:00Z');
const HOUR_MS = 3_600_000;

const dayIn = (timeZone, day) => daysOf({ timeZone, firstDay: day, lastDay: day }, NOW)[0];

test.each([
  ['Europe/Paris', '2030-03-31', '2030-03-30T23:00Z', 23],
  ['Europe/Paris', '2030-10-27', '2030-10-26T22:00Z', 25],
  ['Asia/Kathmandu', '2030-11-11', '2030-11-10T18:15Z', 24],
  ['Australia/Lord_Howe', '2030-10-06', '2030-10-05T13:30Z', 23.5],
  // A day with no midnight, one with two, and one that never was.
  ['America/Havana', '2030-03-10', '2030-03-10T05:00Z', 23],
  ['America/Havana', '2030-11-03', '2030-11-03T04:00Z', 25],
  ['Pacific/Apia', '2011-12-30', '2011-12-30T10:00Z', 0],
])('in %s, %s starts at %s and has %d hours', (zone, name, start, hours) => {
  const { startsAt, endsAt } = dayIn(zone, name);
  expect([startsAt, (endsAt - startsAt) / HOUR_MS]).toEqual([new Date(start), hours]);
});

test("the default is the week up to the zone's own today", () => {
  const days = daysOf({ timeZone: '+08:00' }, NOW);
  expect([days.length, days[0].name, days[6].name]).toEqual([7, '2030-11-06', '2030-11-12']);
});

describe("a provider's figures for a day in UTC", () => {
  const inBeijing = (day, isFinal = true) => ({
    ...dayIn('+08:00', day),
    checkedAt: NOW,
    isFinal,
    quarters: [{ at: new Date(`${day}T00:00+08:00`), sums: { taken: Number(day.slice(-2)) } }],
  });
  const seen = (day, ...checks) => {
    const { status, amounts } = providerFiguresOf(dayIn('UTC', day), checks, NOW);
    return [status, amounts?.taken];
  };

  it('need both of the days in Beijing that it lies in', () => {
    const [first, second] = [inBeijing('2030-11-05'), inBeijing('2030-11-06')];
    expect(seen('2030-11-05', first, second)).toEqual(['final', 6]);
    expect(seen('2030-11-05', first, { ...second, isFinal: false })).toEqual(['provisional', 6]);
    for (const checks of [[first], [second], []])
      expect(seen('2030-11-05', ...checks)).toEqual(['unchecked', undefined]);
  });

  it('do not wait for a day that has not begun', () => {
    expect(seen('2030-11-12', inBeijing('2030-11-12', false))).toEqual(['provisional', 0]);
  });
});
