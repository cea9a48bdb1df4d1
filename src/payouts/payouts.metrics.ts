import { type Gauges, sum, timeOfId } from '../platform';
import { PayoutsRepository } from './payouts.repository';

export const PAYOUT_GAUGES: Gauges<PayoutsRepository> = {
  help: {
    payouts_in_review: 'Payouts that wait for an operator.',
    payouts_in_review_oldest_seconds: 'How long the first of them has waited.',
    payouts_under_way: 'Payouts that have left their wallets, and have neither completed nor failed.',
    payouts_under_way_amount: 'Their total, in minor units.',
  },
  from: PayoutsRepository,
  async read(payouts, database) {
    const totals = await database.session((sql) => payouts.underWay(sql));
    const inReview = totals.find(({ status }) => status === 'in_review');
    return {
      payouts_in_review: Number(inReview?.count ?? 0),
      payouts_in_review_oldest_seconds: inReview
        ? (Date.now() - timeOfId(inReview.firstId).getTime()) / 1_000
        : 0,
      payouts_under_way: sum(totals, ({ count }) => Number(count)),
      payouts_under_way_amount: sum(totals, ({ amount }) => Number(amount)),
    };
  },
};
