const { cashMoves } = require('./cash');
const { lookup, sum } = require('./rows');

/** G2. */
function checkMoney({ tables, told, must }) {
  must(sum(tables.accounts) === 0, `the ledger sums to ${sum(tables.accounts)}`);
  checkWallets(tables, must);
  for (const packet of tables.packets) checkPacket(packet, tables, must);
  for (const rain of tables.rains) checkRain(rain, tables, must);
  for (const [rainId, userIds] of told.farms) checkFarm(rainId, userIds, tables, must);
  for (const order of tables.orders) checkOrder(order, tables, must);
}

/** A balance is worked out afresh from what its user did, and must match both the wallet and the ledger. */
function checkWallets(tables, must) {
  const walletPayments = tables.payments.filter(({ provider }) => provider === 'wallet');
  const moves = [
    ...tables.transfers.map(({ holder, amount }) => ({ userId: holder, amount })),
    ...tables.packets.map(({ senderId, amount }) => ({ userId: senderId, amount: -amount })),
    ...tables.claims,
    ...cashMoves(tables),
    ...tables.takeBacks,
    ...tables.rains.map(({ senderId, amount }) => ({ userId: senderId, amount: -amount })),
    ...tables.wins.filter(({ amount }) => amount > 0),
    ...walletPayments.map(({ orderId, amount }) => ({
      userId: tables.order(orderId)?.userId,
      amount: -amount,
    })),
    ...[...tables.packets, ...tables.rains, ...walletPayments].flatMap(({ id }) => tables.refundsOf(id)),
  ];
  const movesOf = lookup(moves, ({ userId }) => userId);
  const balances = new Map(tables.wallets.map(({ userId, balance }) => [userId, balance]));
  for (const user of new Set([...balances.keys(), ...moves.map(({ userId }) => userId)])) {
    const [balance, due, booked] = [
      balances.get(user),
      sum(movesOf(user)),
      tables.ledgerBalance('wallet', user),
    ];
    must(
      balance >= 0 && balance === due && booked === due,
      `the wallet of ${user} should hold ${due}, holds ${balance}, and has ${booked} in the ledger`,
    );
  }
}

function checkPacket({ id, amount, status, ...packet }, tables, must) {
  const claims = tables.claimsOfPacket(id);
  const [claimed, refunded] = [sum(claims), sum(tables.refundsOf(id))];
  const left = amount - claimed - refunded;
  must(status === 'open' || left === 0, `packet ${id} is ${status} with ${left} unaccounted for`);
  must(
    tables.ledgerBalance('packet', id) === left,
    `the ledger does not hold the ${left} left of packet ${id}`,
  );
  must(
    claims.every((claim) => claim.amount >= 1),
    `packet ${id} has an empty share`,
  );
  must(
    packet.claimedCount === claims.length &&
      packet.claimedAmount === claimed &&
      packet.refundedAmount === refunded,
    `the totals of packet ${id} are not those of its claims and refund`,
  );
}

function checkRain({ id }, tables, must) {
  const rounds = tables.roundsOfRain(id);
  const left = sum(rounds) - sum(tables.winsOfRain(id)) - sum(tables.refundsOf(id));
  must(
    left === 0 || rounds.some(({ closedAt }) => !closedAt),
    `rain ${id} is over with ${left} unaccounted for`,
  );
  must(tables.ledgerBalance('rain', id) === left, `the ledger does not hold the ${left} left of rain ${id}`);
}

function checkFarm(rainId, userIds, tables, must) {
  const { senderId } = tables.rains.find(({ id }) => id === rainId);
  const won = sum(tables.winsOfRain(rainId).filter(({ userId }) => userIds.includes(userId)));
  const returned = sum(tables.takeBacksOfRain(rainId).filter(({ userId }) => userId === senderId));
  must(won === returned, `the farm in rain ${rainId} won ${won}, and its sender got back ${returned}`);
}

function checkOrder({ id, paymentId, refundedAmount }, tables, must) {
  const payment = tables.paymentsOfOrder(id).find((candidate) => candidate.id === paymentId);
  const [paid, refunded] = [payment?.amount ?? 0, sum(tables.refundsOf(payment?.id))];
  must(
    refunded <= paid && refunded === refundedAmount,
    `order ${id} was paid ${paid}, was refunded ${refunded}, and says ${refundedAmount}`,
  );
  const kept = payment?.provider === 'wallet' ? paid - refunded : 0;
  must(
    tables.ledgerBalance('order', id) === kept,
    `the ledger does not hold the ${kept} kept for order ${id}`,
  );
}

module.exports = { checkMoney };
