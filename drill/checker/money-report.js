const { sum } = require('./rows');

/** What finance is shown of each provider, over all the days of the drill, is what that provider's books hold. */
function checkMoneyReport({ tables, told, books, must }) {
  const topUpIds = new Set(tables.topUps.map(({ id }) => id));
  const isTopUp = ({ number }) => topUpIds.has(number.slice(0, -1));
  for (const [provider, { payments, refunds, disputes, payouts }] of Object.entries(books)) {
    const shown = told.moneyReport?.providers.find(
      (row) => row.provider === provider && row.handledBy === 'qiang',
    );
    const theirs = {
      taken: payments.filter((payment) => !isTopUp(payment)),
      refunded: refunds,
      disputed: disputes,
      toppedUp: payments.filter(isTopUp),
      paidOut: payouts,
    };
    for (const [figure, lines] of Object.entries(theirs))
      must(
        (shown?.[figure] ?? 0) === sum(lines),
        `${provider} has ${sum(lines)} as ${figure}, and the report ${shown?.[figure]}`,
      );
  }
}

module.exports = { checkMoneyReport };
