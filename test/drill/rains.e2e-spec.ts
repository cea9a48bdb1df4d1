import * as calls from '../../drill/load/calls';
import { useQiang } from '../support';
import { useHistory } from '../support/true-history';

const qiang = useQiang();

const { findingsAfter } = useHistory(qiang, async (client, bodyOf) => {
  await bodyOf(calls.deposit('sam', 900));
  const rounds = [{ startsAt: calls.inSeconds(-5), endsAt: calls.inSeconds(600), amount: 900, count: 3 }];
  const terms = { senderId: 'sam', tapsPerRound: 5, winsPerUser: 2, odds: 1, pace: 'none' };
  const { id } = await bodyOf(calls.createRain({ ...terms, rounds }));
  for (const tap of [1, 2, 3]) await client.finish(calls.tap('ann', id, { round: 1, tap }));
  await client.finish(calls.endRound(id, 1));
  await bodyOf(calls.takeBack(id, ['ann']));

  const prizes = [{ code: 'tea', title: 'Tea', count: 2 }];
  const other = await bodyOf(
    calls.createRain({ ...terms, rounds: [{ ...rounds[0], amount: 0, count: 0, prizes }] }),
  );
  await bodyOf(calls.setCoupons(other.id, 1, ['A1', 'B2']));
  for (const tap of [4, 5]) await client.finish(calls.tap('ben', other.id, { round: 1, tap }));
  await client.finish(calls.endRound(other.id, 1));
});

describe("the drill's checker, of a rain", () => {
  it('finds nothing wrong with a true one', async () => {
    expect(await findingsAfter([])).toEqual({});
  });

  it.each([
    ['a user past the limit', 'UPDATE rains SET winsPerUser = 1', 'G1', 'too many wins'],
    ['a round past its count', 'UPDATE rain_rounds SET wonCount = 1, count = 1', 'G1', 'more than it had'],
    [
      'a cent that was not refunded',
      'UPDATE rain_rounds SET amount = 901 WHERE amount > 0',
      'G2',
      '1 unaccounted for',
    ],
    ['a coupon that was given twice', 'UPDATE rain_wins SET coupon = 1', 'G1', 'a coupon twice'],
    [
      'a farm that kept money',
      `UPDATE ledger_entries SET kind = 'refund' WHERE kind = 'given_back'`,
      'G2',
      'got back 0',
    ],
    ['a lost win', 'DELETE FROM rain_wins WHERE tap = 1', 'G3', 'lacks a confirmed win'],
    ['a win for a miss', 'UPDATE rain_wins SET tap = 3 WHERE tap = 1', 'G4', 'no request can have made it'],
    ['a round that stayed open', 'UPDATE rain_rounds SET closedAt = NULL', 'G5', 'never refunded'],
  ])('finds %s', async (_, statement, guarantee, finding) => {
    expect(await findingsAfter([statement])).toMatchObject({ [guarantee]: expect.stringContaining(finding) });
  });
});
