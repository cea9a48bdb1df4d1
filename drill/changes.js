/** Each of these rows was made or moved by one request, and no request accounts for two of them. */
const CHANGES = {
  claims: 'claims',
  orders: 'orders WHERE purchaseId NOT IN (SELECT id FROM tickets)',
  payments: 'payments WHERE checkoutId IS NULL',
  checkouts: 'checkouts',
  cancels: `orders WHERE status = 'cancelled'`,
  refunds: `refunds WHERE cause = 'requested' AND outsideAt IS NULL`,
  'refund reports':
    'refund_steps s JOIN refunds r ON r.id = s.refundId AND r.subjectId = s.subjectId WHERE r.attempt = 0',
  restocks: 'restocks',
  'tickets and places': 'tickets',
  taps: 'rain_wins',
  transfers: `ledger_entries WHERE account = 'wallet' AND kind IN ('deposit', 'withdrawal')`,
  packets: 'packets',
  sales: 'sales',
  closes: 'sales WHERE closedAt IS NOT NULL',
};

/** Counts the requests that changed something, by kind. MySQL is asked, so no repeat, poll or refusal can count. */
async function countChanges(query) {
  const counts = new Map();
  for (const [kind, rows] of Object.entries(CHANGES))
    counts.set(kind, (await query(`SELECT COUNT(*) AS n FROM ${rows}`))[0].n);
  return counts;
}

module.exports = { countChanges };
