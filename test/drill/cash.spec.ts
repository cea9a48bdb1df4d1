import { CashTold, checkCash } from '../../drill/checker/cash';

const transfer = { number: 'p1', account: 'acct_1', amount: 300 };
const taken = { number: 't1', reference: 'pi_1', amount: 500 };

function findings({ status = 'completed', ...theirs }) {
  const found = [];
  const tables = {
    topUps: [{ id: 't', provider: 'stripe', heldAmount: 0 }],
    payouts: [{ id: 'p', provider: 'stripe', account: 'acct_1', status }],
    ledgerBalance: (account) => (account === 'top_up' ? -500 : 300),
  };
  const books = { stripe: { payments: [taken], refunds: [], disputes: [], payouts: [transfer], ...theirs } };
  checkCash({
    tables,
    books,
    told: { cash: new CashTold() },
    must: (holds, text) => holds || found.push(text),
  });
  return found.join();
}

it.each([
  ['nothing in equal books', {}, /^$/],
  ['a credit that nobody paid for', { payments: [] }, /has 0 of top-up t/],
  ['a refund that stayed in the wallet', { refunds: [{ paymentReference: 'pi_1', amount: 1 }] }, /has 499/],
  ['a payout that was paid twice', { payouts: [transfer, transfer] }, /paid 600 for payout p/],
  ['a payout to another account', { payouts: [{ ...transfer, account: 'acct_2' }] }, /for payout p/],
  ['a transfer with no payout', { payouts: [transfer, { ...transfer, number: 'x1' }] }, /600 in all/],
  ['a payout that never ended', { status: 'pending' }, /still pending/],
])("the drill's check of top-ups and payouts finds %s", (_, change, expected) => {
  expect(findings(change)).toMatch(expected);
});
