const { lookup, sum } = require('./rows');

const QUERIES = {
  packets:
    'SELECT id, senderId, amount, count, greeting, status, endsAt, claimedCount, claimedAmount, refundedAmount FROM packets',
  claims: 'SELECT packetId, userId, position, amount FROM claims',
  promotions: 'SELECT id, title, perUserLimit FROM promotions',
  sales:
    'SELECT id, promotionId, sku, price, perUserLimit, startsAt, endsAt, closedAt, raffleClosesAt, roomId, taken, returned, sold, delivery FROM sales',
  paidUnits: 'SELECT saleId, units FROM paid_units',
  releases: 'SELECT saleId, quantity, at FROM releases WHERE deletedAt IS NULL',
  orders: `SELECT id, saleId, purchaseId, userId, quantity, quantity * unitPrice + deliveryFee + adjustment AS total, status, payBy, heldUntil, paymentId, refundedAmount,
             adjustment, deliveryStatus, deliveryOption, deliveryVersion, address,
             restockedQuantity, createdAt, JSON_UNQUOTE(JSON_EXTRACT(metadata, '$.intent')) AS intent FROM orders`,
  payments:
    'SELECT id, orderId, provider, reference, checkoutId, amount, outcome, disputeStatus, disputedAmount, paidAt, createdAt FROM payments',
  restocks: 'SELECT id, orderId, quantity FROM restocks',
  raffles: 'SELECT id, seed, beacon, listHash FROM raffles WHERE drawnAt IS NOT NULL',
  tickets: `SELECT t.id, t.saleId, userId, state, orderId, t.createdAt, r.number AS \`rank\` FROM tickets t
    LEFT JOIN ranks r ON r.saleId = t.saleId AND r.ticketId = t.id JOIN sales s ON s.id = t.saleId
    WHERE s.roomId IS NULL ORDER BY r.number`,
  places: `SELECT t.saleId, userId, state, calledAt, rejoins, r.number FROM tickets t
    JOIN ranks r ON r.saleId = t.saleId AND r.ticketId = t.id JOIN rooms m ON m.id = t.saleId`,
  rains:
    'SELECT id, senderId, title, winsPerUser, (SELECT SUM(amount) FROM rain_rounds WHERE rainId = id) AS amount FROM rains',
  rounds: 'SELECT rainId, round, amount, count, closedAt FROM rain_rounds',
  prizes: 'SELECT rainId, round, number, count FROM rain_prizes',
  wins: `SELECT id, w.rainId, userId, w.round, tap, amount, w.prize, p.code, c.code AS coupon FROM rain_wins w
    LEFT JOIN rain_coupons c ON c.rainId = w.rainId AND c.round = w.round AND c.prize = w.prize AND c.number = w.coupon
    LEFT JOIN rain_prizes p ON p.rainId = w.rainId AND p.round = w.round AND p.number = w.prize`,
  refundSteps: 'SELECT refundId, status, reference, note FROM refund_steps ORDER BY number',
  refunds: `SELECT id, userId, orderId, packetId, rainId, paymentId, amount, restockQuantity, cause, status, note, reference, outsideAt
            FROM refunds`,
  wallets: 'SELECT userId, balance FROM wallets',
  topUps: 'SELECT id, userId, provider, amount, status, heldAmount, chargedBackAmount FROM top_ups',
  payouts: 'SELECT id, userId, provider, account, topUpId, amount, status FROM payouts',
  transfers: `SELECT id, holder, kind, amount, balanceAfter, reference FROM ledger_entries
              WHERE account = 'wallet' AND kind IN ('deposit', 'withdrawal')`,
  takeBacks: `SELECT holder AS userId, rainId, kind, amount FROM ledger_entries
              WHERE account = 'wallet' AND kind IN ('taken_back', 'given_back')`,
  accounts: 'SELECT account, holder, SUM(amount) AS amount FROM ledger_entries GROUP BY account, holder',
  namingLeavers: [
    ['orders', `CONCAT_WS(' ', userId, metadata, address)`],
    ['holdings', 'userId'],
    ['attempts', 'userId'],
    ['events', 'payload'],
  ]
    .map(
      ([table, text]) =>
        `SELECT CAST(${text} AS BINARY) AS text FROM ${table} WHERE ${text} LIKE '%leaver-%'`,
    )
    .join(' UNION ALL '),
};

/** `query` must give times as UTC, sums as numbers and binary columns as text. */
async function readTables(query) {
  const rows = { readAt: Date.now() };
  for (const [name, sql] of Object.entries(QUERIES)) rows[name] = await query(sql);
  // The other checks go on knowing an erased buyer by the name that the load gave them.
  for (const order of rows.orders)
    if (order.userId.startsWith('erased-'))
      Object.assign(order, { userId: `leaver-${order.saleId}`, isErased: true });
  const accountsOf = lookup(rows.accounts, ({ account, holder }) => `${account} ${holder}`);
  const ordersWithId = lookup(rows.orders, ({ id }) => id);
  const salesWithId = lookup(rows.sales, ({ id }) => id);
  return {
    ...rows,
    sale: (id) => salesWithId(id)[0],
    ledgerBalance: (account, holder) => sum(accountsOf(`${account} ${holder}`)),
    order: (id) => ordersWithId(id)[0],
    claimsOfPacket: lookup(rows.claims, ({ packetId }) => packetId),
    claimsOfClaimant: lookup(rows.claims, ({ packetId, userId }) => `${packetId} ${userId}`),
    paidUnitsOfSale: lookup(rows.paidUnits, ({ saleId }) => saleId),
    releasesOfSale: lookup(rows.releases, ({ saleId }) => saleId),
    ordersOfSale: lookup(rows.orders, ({ saleId }) => saleId),
    ordersOfBuyer: lookup(rows.orders, ({ saleId, userId }) => `${saleId} ${userId}`),
    ordersInPromotion: lookup(rows.orders, ({ saleId }) => salesWithId(saleId)[0]?.promotionId),
    ordersOfPurchase: lookup(rows.orders, ({ purchaseId }) => purchaseId),
    paymentsOfOrder: lookup(rows.payments, ({ orderId }) => orderId),
    ticketsOfSale: lookup(rows.tickets, ({ saleId }) => saleId),
    placesOfRoom: lookup(rows.places, ({ saleId }) => saleId),
    ticketsWithId: lookup(rows.tickets, ({ id }) => id),
    roundsOfRain: lookup(rows.rounds, ({ rainId }) => rainId),
    takeBacksOfRain: lookup(rows.takeBacks, ({ rainId }) => rainId),
    winsOfRain: lookup(rows.wins, ({ rainId }) => rainId),
    restocksOfOrder: lookup(rows.restocks, ({ orderId }) => orderId),
    stepsOfRefund: lookup(rows.refundSteps, ({ refundId }) => refundId),
    refundsOf: lookup(rows.refunds, ({ packetId, rainId, paymentId }) => packetId ?? rainId ?? paymentId),
    ...effectsOfKeys(rows),
  };
}

/** Each call with a key had that key stored in one field of what it made. */
function effectsOfKeys({
  transfers,
  packets,
  promotions,
  rains,
  sales,
  orders,
  payments,
  refunds,
  restocks,
}) {
  const effects = [
    ...transfers.map((row) =>
      row.kind === 'deposit'
        ? { ...row, op: 'deposit', key: row.reference }
        : { ...row, op: 'withdraw', key: row.reference, amount: -row.amount },
    ),
    ...packets.map((row) => ({ ...row, op: 'send', key: row.greeting })),
    ...promotions.map((row) => ({ ...row, op: 'create-promotion', key: row.title })),
    ...rains.map((row) => ({ ...row, op: 'create-rain', key: row.title })),
    ...sales
      .filter(({ promotionId }) => !promotionId)
      .map((row) => ({ ...row, op: 'create-sale', key: row.sku })),
    ...orders
      .filter(({ intent }) => intent)
      .map(({ purchaseId, intent }) => ({ purchaseId, op: 'buy', key: intent })),
    ...payments
      .filter(({ provider, checkoutId }) => provider !== 'wallet' && checkoutId === null)
      .map((row) => ({ ...row, op: 'report', key: row.reference })),
    ...refunds
      // One that was made at the provider has no request, unless it took the place of one of ours.
      .filter(({ cause, outsideAt, note }) => cause === 'requested' && (!outsideAt || note))
      .map((row) => ({ ...row, op: 'refund', key: row.note })),
    ...restocks.map((row) => ({ ...row, op: 'restock', key: `restock ${row.orderId}` })),
  ];
  return { effects, effectsOfKey: lookup(effects, ({ key }) => key) };
}

module.exports = { readTables };
