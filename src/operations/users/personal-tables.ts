/** Where a table has rows about one user, and what an erasure does to them. */
export interface PersonalTable {
  name: string;
  /** It finds them by an index, from `:userId` and the lists of `Parts`. */
  where: string;
  /** The new values, in SQL, that take the user out of a row. Rows with none name no user, and stay as they are. */
  erase?: Record<string, string>;
  /** Text that the host chose. It stays unless it holds the user's id. `where` leaves out the rows in which it is not the host's. */
  hostText?: { column: string; where?: string; copiedTo?: string };
  /** Columns that are secret, about somebody else, or only a shard key. */
  withheld?: string[];
}

const OWN = 'userId = :userId';
const RENAME = { userId: ':alias' };
const OF_ORDERS = 'saleId IN (:saleIds) AND orderId IN (:orderIds)';

/**
 * In the order in which an erasure locks them. The wallet comes first, so that no money moves meanwhile, and orders
 * before what is made for them. Events, the action log and recipients have no index by user: see `mentions.ts`.
 */
export const PERSONAL_TABLES: PersonalTable[] = [
  { name: 'wallets', where: OWN, erase: RENAME },
  { name: 'orders', where: OWN, erase: { ...RENAME, metadata: 'NULL' }, withheld: ['cancelledBy'] },
  {
    name: 'payments',
    where: 'orderId IN (:orderIds)',
    hostText: {
      column: 'reference',
      where: `checkoutId IS NULL AND provider <> 'wallet'`,
      copiedTo: 'payment_references',
    },
    withheld: ['saleId'],
  },
  {
    name: 'checkouts',
    where: OF_ORDERS,
    erase: { openId: 'NULL', handout: `JSON_REMOVE(handout, '$.url')` },
  },
  { name: 'restocks', where: OF_ORDERS },
  {
    name: 'refunds',
    where: OWN,
    erase: { ...RENAME, note: 'NULL' },
    hostText: { column: 'reference' },
    withheld: ['subjectId'],
  },
  {
    name: 'refund_steps',
    where: OWN,
    erase: { ...RENAME, note: 'NULL' },
    hostText: { column: 'reference' },
    withheld: ['subjectId'],
  },
  {
    name: 'ledger_entries',
    where: `account = 'wallet' AND holder = :userId`,
    erase: { holder: ':alias', reference: 'NULL' },
  },
  { name: 'holdings', where: `saleId IN (:saleIds) AND ${OWN}`, erase: RENAME },
  {
    name: 'purchase_keys',
    where: `saleId IN (:saleIds) AND ${OWN}`,
    erase: { ...RENAME, fingerprint: `''` },
  },
  { name: 'quota_holdings', where: `quotaId IN (:quotaIds) AND ${OWN}`, erase: RENAME },
  { name: 'tickets', where: OWN, erase: { ...RENAME, metadata: 'NULL' } },
  {
    name: 'rejections',
    where: OWN,
    erase: { ...RENAME, request: `JSON_REMOVE(request, '$.metadata', '$.groups', '$.fingerprint')` },
  },
  {
    name: 'packets',
    where: 'senderId = :userId',
    erase: { senderId: ':alias', greeting: 'NULL', metadata: 'NULL' },
    hostText: { column: 'groupName' },
    withheld: ['passphraseDigest', 'luckiestUserId'],
  },
  { name: 'claims', where: OWN, erase: RENAME },
  {
    name: 'rains',
    where: 'senderId = :userId',
    erase: { senderId: ':alias' },
    hostText: { column: 'title' },
    withheld: ['secret'],
  },
  { name: 'rain_wins', where: OWN, erase: RENAME },
  { name: 'blocks', where: OWN, erase: RENAME },
  { name: 'block_changes', where: OWN, erase: RENAME },
  {
    name: 'idempotency_keys',
    where: 'scope = :scope',
    erase: { scope: ':alias', idempotencyKey: 'resourceId', fingerprint: `''` },
  },
  { name: 'audit_backlog', where: `subjectId = :userId AND kind = 'wallet'`, erase: { subjectId: ':alias' } },
];
