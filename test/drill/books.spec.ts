import { checkBooks } from '../../drill/checker/books';
import { checkMoneyReport } from '../../drill/checker/money-report';

const payment = { id: 'p1', provider: 'stripe', reference: 'pi_1', checkoutId: 'o11', amount: 500 };
const taken = { number: 'o11', reference: 'pi_1', amount: 500 };
const paidBack = { paymentReference: 'pi_1', amount: 200 };

function findings({
  ours = [payment],
  status = 'completed',
  payments = [taken],
  refunds = [paidBack],
  disputes = [],
}) {
  const found = [];
  const tables = { topUps: [], payments: ours, refundsOf: (id) => (id ? [{ amount: 200, status }] : []) };
  checkBooks({
    tables,
    books: { stripe: { payments, refunds, disputes } },
    must: (holds, text) => holds || found.push(text),
  });
  return found.join();
}

it.each([
  ['nothing in equal books', {}, /^$/],
  ['a payment that Qiang never heard of', { ours: [] }, /took 500 as pi_1/],
  ['a payment that the provider never took', { payments: [] }, /never took/],
  ['a cent', { payments: [{ ...taken, amount: 501 }] }, /took 501/],
  ['a refund that was paid twice', { refunds: [paidBack, paidBack] }, /paid back 400/],
  ['a refund that Qiang still thinks is owed', { status: 'pending' }, /200 pending/],
  [
    'a refund by hand that Qiang missed',
    { refunds: [paidBack, { ...paidBack, amount: 1 }] },
    /paid back 201/,
  ],
  [
    'a dispute that Qiang missed',
    { disputes: [{ paymentReference: 'pi_1', status: 'lost' }] },
    /dispute of pi_1 is lost/,
  ],
])("the drill's check of the providers' books finds %s", (_, change, expected) => {
  expect(findings(change)).toMatch(expected);
});

it.each([
  ['nothing in a true report', { taken: 500, refunded: 200 }, /^$/],
  ['a top-up that is shown as taken too', { taken: 570, refunded: 200 }, /has 500 as taken/],
  ['a missing refund', { taken: 500 }, /has 200 as refunded/],
])("the drill's check of money by day finds %s", (_, amounts, expected) => {
  const found = [];
  const payments = [taken, { number: 't11', amount: 70 }];
  checkMoneyReport({
    tables: { topUps: [{ id: 't1' }] },
    told: {
      moneyReport: { providers: [{ provider: 'stripe', handledBy: 'qiang', toppedUp: 70, ...amounts }] },
    },
    books: { stripe: { payments, refunds: [paidBack], disputes: [], payouts: [] } },
    must: (holds, text) => holds || found.push(text),
  });
  expect(found.join()).toMatch(expected);
});
