import { declared, RULES } from '../../dist/src/reconciliation/audit/kinds';
import { inSeconds, outcomeOf, sum, useQiang } from '../support';
import { tap } from '../support/steps';
import { buy, claim } from '../support/tries';
import { DELIVERY } from '../delivery/terms';
import { CASH_CASES } from '../payouts/audit-cases';
import { STRAY_CASES } from '../recovery/audit-cases';
import { ticketStepsOf } from '../raffles/tickets';
import { join, roomStepsOf } from '../rooms/places';

// Once its worker has stopped, nothing but the tests touches the rows.
const qiang = useQiang({ roles: ['api'] });

/** The ids that `$name` stands for in the cases below. */
const ids = {};
const named = (text) => text.replace(/\$(\w+)/g, (_, name) => ids[name]);

async function makePackets() {
  const send = (senderId, amount, count) =>
    qiang.sendCampaign({ senderId, amount, count, kind: 'equal', strategy: 'database' });
  const [finished, expired, open] = [
    await send('sam', 100, 2),
    await send('sue', 300, 3),
    await send('sid', 9, 3),
  ];
  await claim(qiang.user('ann'), finished);
  await claim(qiang.user('ben'), finished);
  await claim(qiang.user('cat'), expired);
  await qiang.admin.post(`/v1/admin/packets/${expired.id}/expire`);
  const [entry] = await qiang.user('ann').list('/v1/wallet/entries');
  Object.assign(ids, { finished: finished.id, expired: expired.id, open: open.id, annsEntry: entry.id });
}

/** Of 5 units at 500: one is reserved, two were sold and one of them came back, one was cancelled, one removed. */
async function makeSales() {
  const sale = await qiang.createSale({ quantity: 5, perUserLimit: 2, strategy: 'database' });
  const order = async (userId, quantity) => (await buy(qiang.user(userId), sale, { quantity })).body.orderId;
  const [unpaid, paid, cancelled] = [await order('una', 1), await order('pat', 2), await order('cal', 1)];
  await qiang.deposit('pat', 1_000);
  await qiang.user('pat').post(`/v1/orders/${paid}/pay`);
  await qiang.admin.post(`/v1/admin/orders/${paid}/refunds`, { amount: 100, restockQuantity: 1 });
  await qiang.admin.post(`/v1/admin/orders/${cancelled}/cancel`);
  const payment = { provider: 'bank', reference: 'r1', amount: 500 };
  const { id: late, refundId: lateRefund } = (
    await qiang.admin.post(`/v1/admin/orders/${cancelled}/payments`, payment)
  ).body;
  await qiang.admin.post(`/v1/admin/sales/${sale.id}/removals`, { quantity: 1 });
  await qiang.sql(
    `INSERT INTO checkouts (saleId, orderId, id, provider, channel, amount, title, handout, expiresAt, createdAt)
     VALUES (?, ?, 'closed', 'stripe', 'checkout', 500, 'Teapot', '{}', NOW(), NOW())`,
    [sale.id, unpaid],
  );
  const otherSale = (await qiang.createSale({ strategy: 'database' })).id;
  Object.assign(ids, { sale: sale.id, otherSale, unpaid, paid, late, lateRefund });
}

/** An order is paid after it expired. Its refund is completed, fails, and is completed again. */
async function makePunctualPayer() {
  const post = async (path, body) => (await qiang.admin.post(`/v1/admin/${path}`, body)).body;
  const sale = await qiang.createSale({ strategy: 'database' });
  const { orderId } = (await buy(qiang.user('pia'), sale)).body;
  await post(`orders/${orderId}/cancel`);
  await qiang.sql(`UPDATE orders SET status = 'expired' WHERE id = ?`, [orderId]);
  await post(`orders/${orderId}/payments`, { provider: 'bank', reference: 'r2', amount: 500 });
  const { id } = await post(`orders/${orderId}/refunds`);
  await post(`refunds/${id}/complete`, { reference: 'first' });
  await post(`refunds/${id}/fail`, { reference: 'first', note: 'Card closed' });
  await post(`refunds/${id}/complete`, { reference: 'second' });
  Object.assign(ids, { retakenSale: sale.id, retaken: orderId, repaid: id });
}

/** A free item is picked up. */
async function makeDelivery() {
  const sale = await qiang.createSale({ price: 0, delivery: DELIVERY, strategy: 'database' });
  const { orderId } = (await buy(qiang.user('dee'), sale)).body;
  await qiang.user('dee').put(`/v1/orders/${orderId}/delivery`, { option: 'pickup' });
  await qiang.user('dee').post(`/v1/orders/${orderId}/pay`);
  Object.assign(ids, { deliveredSale: sale.id, delivered: orderId });
}

/** A user holds two of a promotion's sizes, which is its limit. */
async function makePromotion() {
  const { id, sales } = await qiang.createPromotion({ perUserLimit: 2, sale: { strategy: 'database' } });
  for (const sale of sales) await buy(qiang.user('quin'), sale);
  const [quota] = await qiang.sql('SELECT id FROM quotas');
  Object.assign(ids, { promotion: id, quota: quota.id, size: sales[0].id });
}

/** Of three tickets, the first two have had their offers. */
async function makeRaffle() {
  const { createRaffle, enter, draw, untilStatuses } = ticketStepsOf(qiang);
  const [sale, worker] = await Promise.all([createRaffle({ quantity: 2 }), qiang.spawn('worker')]);
  await enter(sale, 3);
  await draw(sale);
  const [first, second, third] = await untilStatuses(sale, ['offered', 'offered', 'waiting']);
  await worker.stop();
  Object.assign(ids, {
    raffle: sale.id,
    first: first.id,
    firstUser: first.userId,
    second: second.id,
    third: third.id,
    thirdUser: third.userId,
  });
}

/** Of three in a room, the first two were called. One has bought, and no worker has seen that. */
async function makeRoom() {
  const sale = await roomStepsOf(qiang).createRoom({ quantity: 2, strategy: 'database' });
  const { pass } = (await join(qiang.user('bea'), sale)).body;
  for (const name of ['cas', 'wes']) await join(qiang.user(name), sale);
  Object.assign(ids, {
    room: sale.id,
    roomOrder: (await buy(qiang.user('bea'), sale, { pass })).body.orderId,
  });
}

/** One user has won a share of 50 in the first round, whose other was refunded, and a prize in the second. */
async function makeRain() {
  const prizes = [{ code: 'tea', title: 'Tea', count: 2 }];
  const rain = await qiang.createRain({ senderId: 'sol', minShare: 50, rounds: [{ amount: 100, count: 2 }] });
  const worker = await qiang.spawn('worker');
  const { body: share } = await tap(qiang.user('ray'), rain);
  const { rounds } = (await qiang.admin.post(`/v1/admin/rains/${rain.id}/rounds/1/end`)).body;
  await qiang.admin.post(`/v1/admin/rains/${rain.id}/rounds`, {
    startsAt: rounds[0].endsAt,
    endsAt: inSeconds(3600),
    amount: 0,
    count: 0,
    prizes,
  });
  await qiang.admin.put(`/v1/admin/rains/${rain.id}/rounds/2/prizes/1/coupons`, 'A1\nB2');
  await tap(qiang.user('ray'), rain, 1, 2);
  await qiang.admin.post(`/v1/admin/rains/${rain.id}/take-back`, { userIds: ['ray'] });
  [{ id: ids.takenBack }] = await qiang.sql(
    `SELECT id FROM ledger_entries WHERE holder = 'ray' AND amount < 0`,
  );
  await worker.stop();
  Object.assign(ids, { rain: rain.id, share: share.id });
}

beforeAll(() => Promise.all([makeRaffle(), makeRain()]));
beforeAll(() =>
  Promise.all([makePackets(), makeSales(), makePunctualPayer(), makePromotion(), makeDelivery(), makeRoom()]),
);
beforeEach(() => qiang.expectCleanAudit());

const ROWS = {
  annsEntry: ['ledger_entries', `id = '$annsEntry'`],
  annsWallet: ['wallets', `userId = 'ann'`],
  annsClaim: ['claims', `userId = 'ann'`],
  bensClaim: ['claims', `userId = 'ben'`],
  samsEntry: ['ledger_entries', `holder = 'sam' AND kind = 'packet_sent'`],
  packetsEntry: ['ledger_entries', `holder = '$finished' AND kind = 'packet_sent'`],
  finished: ['packets', `id = '$finished'`],
  expired: ['packets', `id = '$expired'`],
  packetRefund: ['refunds', `packetId = '$expired'`],
  sale: ['sales', `id = '$sale'`],
  paidUnits: ['paid_units', `saleId = '$sale'`],
  release: ['releases', `saleId = '$sale'`],
  removal: ['removals', `saleId = '$sale'`],
  patsHolding: ['holdings', `userId = 'pat'`],
  patsKey: ['purchase_keys', `userId = 'pat'`],
  patsEntry: ['ledger_entries', `holder = 'pat' AND kind = 'order_paid'`],
  unpaid: ['orders', `id = '$unpaid'`],
  delivered: ['orders', `id = '$delivered'`],
  paid: ['orders', `id = '$paid'`],
  payment: ['payments', `orderId = '$paid'`],
  orderRefund: ['refunds', `orderId = '$paid'`],
  lateRefund: ['refunds', `paymentId = '$late'`],
  retakenSale: ['sales', `id = '$retakenSale'`],
  retaken: ['orders', `id = '$retaken'`],
  repaid: ['refunds', `id = '$repaid'`],
  latePayment: ['payments', `id = '$late'`],
  quota: ['quotas', `id = '$quota'`],
  quinsCount: ['quota_holdings', `userId = 'quin'`],
  size: ['sales', `id = '$size'`],
  promotion: ['promotions', `id = '$promotion'`],
  failure: ['refund_steps', `status = 'failed'`],
  raffle: ['sales', `id = '$raffle'`],
  rain: ['rains', `id = '$rain'`],
  round: ['rain_rounds', 'round = 1'],
  prize: ['rain_prizes', 'number = 1'],
  share: ['rain_wins', 'prize = 0'],
  couponWin: ['rain_wins', 'prize = 1'],
  takenBack: ['ledger_entries', `id = '$takenBack'`],
  roundRefund: ['refunds', `rainId = '$rain'`],
  raysEntry: ['ledger_entries', `id = '$share'`],
  solsEntry: ['ledger_entries', `holder = 'sol' AND kind = 'rain_sent'`],
  rainsEntry: ['ledger_entries', `holder = '$rain' AND kind = 'rain_sent'`],
  room: ['rooms', `id = '$room'`],
  beasPlace: ['tickets', `userId = 'bea'`],
  lastNumber: ['ranks', `saleId = '$room' AND number > 2`],
  wessPlace: ['tickets', `userId = 'wes'`],
  firstTicket: ['tickets', `id = '$first'`],
  thirdTicket: ['tickets', `id = '$third'`],
  firstRank: ['ranks', `ticketId = '$first'`],
  secondOffer: ['orders', `purchaseId = '$second'`],
};

/** For each invariant: a row and the change that breaks it, then the subject, expected and actual. */
const CASES = {
  ledger_sums_to_zero: ['annsEntry', { amount: 51 }, 'ledger', 0, 1],
  wallet_not_negative: ['annsEntry', { amount: -5 }, 'ann', 0, 5],
  wallet_matches_entries: ['annsWallet', { balance: 51 }, 'ann', 50, 51],
  entry_balance_follows: ['annsEntry', { balanceAfter: null }, '$annsEntry', 50, null],
  topped_up_matches_entries: ['annsWallet', { toppedUp: 5 }, 'ann', 0, 5],
  topped_up_within_balance: ['annsWallet', { toppedUp: 51 }, 'ann', 50, 51],

  packet_within_count: ['finished', { count: 1, claimedCount: 1 }, '$finished', 1, 2],
  packet_within_amount: ['annsClaim', { amount: 51 }, '$finished', 100, 101],
  packet_count_matches_claims: ['finished', { claimedCount: 1 }, '$finished', 2, 1],
  packet_amount_matches_claims: ['finished', { claimedAmount: 99 }, '$finished', 100, 99],
  claim_positions_have_no_gap: ['bensClaim', { position: 3 }, '$finished', 2, 3],
  share_within_bounds: ['annsClaim', { amount: 49 }, '$finished:ann', 50, 49],
  closed_packet_is_empty: ['expired', { refundedAmount: 199 }, '$expired', 300, 299],
  packet_refund_matches: ['packetRefund', { amount: 201 }, '$expired', 201, 200],
  packet_account_holds_remainder: ['packetsEntry', { amount: 101 }, '$finished', 0, 1],
  claim_paid_to_wallet: ['annsEntry', { holder: 'eve' }, '$finished:ann', 50, 0],
  sender_paid_for_packet: ['samsEntry', { amount: -99 }, '$finished:sam', 100, 99],

  sale_not_oversold: ['release', { quantity: 2 }, '$sale', 1, 2],
  user_within_limit: ['unpaid', { quantity: 3 }, '$sale:una', 2, 3],
  sale_taken_matches_orders: ['sale', { taken: 3 }, '$sale', 4, 3],
  sale_returned_matches_orders: ['sale', { returned: 3 }, '$sale', 2, 3],
  sale_sold_matches_orders: ['paidUnits', { units: 3 }, '$sale', 1, 2],
  sale_removed_matches_removals: ['removal', { quantity: 2 }, '$sale', 2, 1],
  holding_paid_matches_orders: ['patsHolding', { paidUnits: 0 }, '$sale:pat', 1, 0],
  holding_open_matches_orders: ['patsHolding', { openPurchaseId: 'nothing' }, '$sale:pat', 0, 1],
  purchase_key_has_order: ['patsKey', { purchaseId: 'nothing' }, '$sale:nothing', 1, 0],
  order_paid_once_in_full: ['payment', { amount: 999 }, '$paid', 1_000, 999],
  order_refunds_match: ['orderRefund', { amount: 101 }, '$paid', 101, 100],
  order_restocks_match: ['orderRefund', { restockQuantity: 2 }, '$paid', 2, 1],
  order_refund_within_total: ['paid', { refundedAmount: 1_001 }, '$paid', 1_000, 1_001],
  order_restock_within_quantity: ['paid', { restockedQuantity: 3 }, '$paid', 2, 3],
  order_refunded_when_in_full: ['paid', { status: 'refunded' }, '$paid', 0, 1],
  unapplied_payment_is_refunded: ['lateRefund', { amount: 499 }, '$late', 500, 499],
  sale_retaken_matches_orders: ['retakenSale', { retaken: 2 }, '$retakenSale', 1, 2],
  retaken_order_paid_in_time: ['retaken', { payBy: new Date(0) }, '$retaken', 1, 0],
  refund_paid_at_most_once: ['failure', { reference: 'other' }, '$repaid', 1, 2],
  failed_refund_is_owed: ['repaid', { reference: 'first' }, '$repaid', 1, 0],
  buyer_paid_for_order: ['patsEntry', { amount: -999 }, '$paid:pat', 900, 899],
  open_checkout_is_for_the_total: ['unpaid', { checkoutId: 'nothing' }, '$unpaid', 500, null],
  open_checkout_is_watched: ['unpaid', { checkoutId: 'closed' }, '$unpaid', 1, 0],
  open_dispute_is_watched: ['latePayment', { disputeStatus: 'open' }, '$late', 1, 0],
  outside_refund_is_completed: ['lateRefund', { outsideAt: new Date() }, '$lateRefund', 1, 0],
  collected_payment_matches_checkout: ['latePayment', { checkoutId: 'nothing' }, '$late', 500, null],
  automatic_refund_is_pursued: ['lateRefund', { attempt: 1 }, '$lateRefund', 1, 0],
  order_has_delivery_of_sale: ['delivered', { deliveryStatus: null }, '$delivered', 1, 0],
  order_complete_before_payment: ['delivered', { deliveryStatus: 'awaiting_approval' }, '$delivered', 1, 0],
  free_order_is_paid: ['unpaid', { unitPrice: 0 }, '$unpaid', 1, 0],

  sale_count_matches_tickets: ['raffle', { ticketCount: 4 }, '$raffle', 3, 4],
  sale_waiting_matches_tickets: ['raffle', { waitingCount: 0 }, '$raffle', 1, 0],
  sale_offers_match_tickets: ['raffle', { offerCount: 3 }, '$raffle', 2, 3],
  every_ticket_has_a_rank: ['firstRank', { number: 9 }, '$raffle', 3, 2],
  ranks_follow_the_draw: ['firstRank', { number: 4 }, '$raffle:4', 1, 0],
  turns_follow_the_ranks: ['firstTicket', { state: 'waiting' }, '$raffle:1', 1, 0],
  offers_are_made_in_order: ['secondOffer', { createdAt: new Date(0) }, '$raffle:2', 1, 0],
  offer_has_its_order: ['firstTicket', { orderId: 'nothing' }, '$raffle:$firstUser', 1, 0],
  raffle_sells_only_by_offers: ['raffle', { taken: 3 }, '$raffle', 2, 3],
  nobody_buys_while_a_ticket_waits: ['thirdTicket', { boughtBefore: -1 }, '$raffle:$thirdUser', -1, 0],
  room_counts_its_places: ['room', { mainCount: 4 }, '$room', 3, 4],
  room_counts_waiting_places: ['room', { waitingCount: 0 }, '$room', 1, 0],
  room_counts_called_places: ['room', { passCount: 1 }, '$room', 2, 1],
  room_counts_bought_places: ['room', { boughtCount: 1 }, '$room', 0, 1],
  room_counts_lapsed_places: ['room', { lapsedCount: 1 }, '$room', 0, 1],
  room_counts_withdrawn_places: ['room', { leftCount: 1 }, '$room', 0, 1],
  every_place_has_a_number: ['lastNumber', { number: 9 }, '$room', 3, 2],
  calls_follow_the_ranks: ['room', { reachedRank: 3 }, '$room:3', 1, 0],
  called_place_has_its_pass: ['wessPlace', { state: 'called' }, '$room:wes', 1, 0],
  buyer_was_called: ['beasPlace', { calledAt: null }, '$roomOrder', 1, 0],
  round_count_matches_wins: ['round', { wonCount: 0 }, '$rain:1', 1, 0],
  round_amount_matches_wins: ['round', { wonAmount: 49 }, '$rain:1', 50, 49],
  prize_count_matches_wins: ['prize', { wonCount: 2 }, '$rain:2:1', 1, 2],
  user_within_wins_per_user: ['rain', { winsPerUser: 1 }, '$rain:ray', 1, 2],
  coupon_given_once: ['couponWin', { coupon: 3 }, '$rain:2:1', 1, 0],
  taken_back_within_winnings: ['takenBack', { amount: -51 }, '$takenBack', 50, 51],
  win_within_bounds: ['share', { amount: 49 }, '$share', 50, 49],
  closed_round_is_empty: ['round', { refundedAmount: 49 }, '$rain:1', 100, 99],
  round_refund_matches: ['roundRefund', { amount: 51 }, '$rain:1', 50, 51],
  rain_account_holds_remainder: ['rainsEntry', { amount: 101 }, '$rain', 0, 1],
  win_paid_to_wallet: ['raysEntry', { holder: 'eve' }, '$share', 50, 0],
  sender_paid_for_rain: ['solsEntry', { amount: -99 }, '$rain', 50, 49],
  user_within_promotion_limit: ['quota', { highestLimit: 1 }, '$quota:quin', 1, 2],
  quota_holding_matches_orders: ['quinsCount', { units: 1 }, '$quota:quin', 2, 1],
  sale_follows_its_promotions_limit: ['size', { perUserLimit: 1 }, '$size', 2, 1],
  sale_of_removed_slot_is_closed: ['promotion', { timeZone: 'UTC' }, '$size', 1, 0],
  sale_is_under_its_promotions_limit: ['size', { quotaId: null }, '$size', 1, 0],
};

const OTHER_SALES = [
  ['$retakenSale', /retaken|repaid/],
  ['$raffle', /raffle/],
  ['$room', /room/],
  ['$deliveredSale', /delivered/],
];

async function whileCorrupt(row, changes, check) {
  const [table, where] = [ROWS[row][0], named(ROWS[row][1])];
  const [original] = await qiang.sql(`SELECT ?? FROM ?? WHERE ${where}`, [Object.keys(changes), table]);
  const set = (values) => qiang.sqlOnEach(`UPDATE ?? SET ? WHERE ${where}`, [table, values]);
  expect(sum((await set(changes)).map(({ changedRows }) => changedRows))).toBe(1);
  await check().finally(() => set(original));
}

const audit = async (query = '') => (await qiang.admin.get(`/v1/admin/audit?${named(query)}`)).body;

it('has a case for every invariant', () => {
  expect(Object.keys({ ...CASES, ...CASH_CASES, ...STRAY_CASES }).sort()).toEqual(RULES.toSorted());
});

it.each(Object.entries(CASES))('reports a row that breaks %s', (invariant, [row, changes, ...found]) =>
  whileCorrupt(row, changes, async () => {
    const [subject, expected, actual] = found;
    const violation = { invariant, subject: named(subject), expected, actual };
    expect(await audit()).toEqual({ ok: false, violations: expect.arrayContaining([violation]) });

    const isAbout = (topic) => declared('rules', topic).some(({ name }) => name === invariant);
    if (isAbout('packet')) {
      expect((await audit(`packetId=${subject.split(':')[0]}`)).violations).toContainEqual(violation);
    }
    const [saleId] = OTHER_SALES.find(([, subjects]) => subjects.test(subject)) ?? ['$sale'];
    if (isAbout('sale')) expect((await audit(`saleId=${saleId}`)).violations).toContainEqual(violation);
    if (isAbout('rain')) expect((await audit('rainId=$rain')).violations).toContainEqual(violation);
    if (isAbout('promotion'))
      expect((await audit('promotionId=$promotion')).violations).toContainEqual(violation);
    expect(await audit('packetId=$open&saleId=$otherSale')).toEqual({ ok: true, violations: [] });
  }),
);

it('does not call an unknown packet or sale clean', async () => {
  for (const query of ['packetId=$sale', 'saleId=$open']) {
    expect(outcomeOf(await qiang.admin.get(`/v1/admin/audit?${named(query)}`))).toBe('not_found');
  }
});

it('runs as a command that needs only MySQL, and exits with 1 on a violation', () =>
  whileCorrupt('sale', { sold: 2 }, async () => {
    const run = (...args) => qiang.cli(['audit', ...args], { REDIS_URL: undefined, ADMIN_TOKEN: undefined });
    const [whole, other] = await Promise.all([run(), run('--sale', ids.otherSale)]);
    expect([whole.code, other.code]).toEqual([1, 0]);
    expect(JSON.parse(whole.stdout)).toEqual(await audit());
    expect(JSON.parse(other.stdout)).toEqual({ ok: true, violations: [] });
  }));
