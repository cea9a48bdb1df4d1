import type { Gauges } from '../platform';
import { RefundsRepository } from './refunds.repository';

export const REFUND_GAUGES: Gauges<RefundsRepository> = {
  help: {
    refunds_owed: 'Refunds that must still be paid back through a provider.',
    refunds_owed_amount: 'Their total, in minor units.',
    refunds_given_up: 'Automatic refunds that kept failing, and wait for an operator.',
  },
  from: RefundsRepository,
  async read(refunds, database) {
    const { count, amount } = await database.session((sql) => refunds.owed(sql));
    const givenUp = await database.session((sql) => refunds.countGivenUp(sql));
    return { refunds_owed: count, refunds_owed_amount: amount, refunds_given_up: givenUp };
  },
};
