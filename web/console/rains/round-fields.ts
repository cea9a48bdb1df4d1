import type { Schemas } from 'qiang/client';
import { t } from '../../common/language';
import { checkbox, required } from '../forms/fields';
import { is } from '../forms/kinds';
import { rows } from '../forms/rows';

const MAX_WINS = 10_000_000;
const MAX_TAPS = 1_000_000;

export const roundFields = (round?: Schemas['RoundView']) => ({
  startsAt: required(is.time, { label: t('Starts'), value: round?.startsAt }),
  endsAt: required(is.futureTime, { label: t('Ends'), value: round?.endsAt }),
  amount: required(is.price, { label: t('Amount'), value: round?.amount }),
  count: required(is.integer(0, MAX_WINS), { label: t('Shares'), value: round?.count }),
});

export const tapFields = (rain = { tapsPerRound: 30, winsPerUser: 3, odds: 0.05, challenge: false }) => ({
  tapsPerRound: required(is.integer(1, MAX_TAPS), {
    label: t('Taps per user in a round'),
    value: rain.tapsPerRound,
  }),
  winsPerUser: required(is.integer(1, MAX_TAPS), {
    label: t('Wins per user in all'),
    value: rain.winsPerUser,
  }),
  odds: required(is.percent, { label: t('Lucky taps'), value: rain.odds }),
  challenge: checkbox({ label: t('Users must solve a challenge for each round'), value: rain.challenge }),
});

export const prizesField = (add: string) =>
  rows(
    {
      title: required(is.title, { label: t('Prize') }),
      code: required(is.code, { label: t('Code'), hint: t('Your application issues it by this') }),
      count: required(is.integer(1, MAX_WINS), { label: t('How many') }),
    },
    { add },
  );
