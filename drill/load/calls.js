// The API's routes, as calls for the client. A call with a key also writes that key into a field that is
// stored, so the checker can count its effects without trusting the service's own record of keys.
const { randomUUID } = require('node:crypto');

const DAY_SECONDS = 86_400;

const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

function keyed(op, path, field, fields, rest) {
  const key = randomUUID();
  return { op, path, key, asked: { ...fields, [field]: key }, ...rest };
}

const deposit = (userId, amount) =>
  keyed('deposit', `/v1/admin/wallets/${userId}/deposits`, 'reference', { amount }, { subject: userId });

const withdraw = (userId, amount) =>
  keyed('withdraw', `/v1/admin/wallets/${userId}/withdrawals`, 'reference', { amount }, { subject: userId });

const send = (user, fields) => keyed('send', '/v1/packets', 'greeting', fields, { user });

const sendCampaign = (fields) => keyed('send', '/v1/admin/packets', 'greeting', fields);

const createSale = (fields) =>
  keyed('create-sale', '/v1/admin/sales', 'sku', {
    title: 'Teapot',
    price: 499,
    endsAt: inSeconds(DAY_SECONDS),
    paymentWindowSeconds: DAY_SECONDS,
    ...fields,
  });

/** `sales` are the terms of each size. */
const createPromotion = (perUserLimit, sales, terms) =>
  keyed('create-promotion', '/v1/admin/promotions', 'title', {
    ...terms,
    perUserLimit,
    sales: sales.map((fields) => createSale(fields).asked),
  });

/** The sale stays open, and its new orders keep their stock. */
const prolongSale = (subject) => ({
  op: 'prolong-sale',
  method: 'PATCH',
  path: `/v1/admin/sales/${subject}`,
  subject,
  asked: { endsAt: inSeconds(DAY_SECONDS), paymentWindowSeconds: DAY_SECONDS },
});

const closeSale = (subject) => ({ op: 'close-sale', path: `/v1/admin/sales/${subject}/close`, subject });

const pollClaim = (user, subject) => ({
  op: 'poll-claim',
  method: 'GET',
  path: `/v1/packets/${subject}/claims/me`,
  user,
  subject,
});

const claim = (user, subject, options) => ({
  op: 'claim',
  path: `/v1/packets/${subject}/claims`,
  user,
  subject,
  poll: () => pollClaim(user, subject),
  ...options,
});

const pollPurchase = (user, { saleId, id }) => ({
  op: 'poll-purchase',
  method: 'GET',
  path: `/v1/sales/${saleId}/purchases/${id}`,
  user,
  subject: id,
});

const buy = (user, subject, options) => ({
  op: 'buy',
  path: `/v1/sales/${subject}/purchases`,
  user,
  subject,
  poll: (purchase) => pollPurchase(user, purchase),
  ...options,
});

/** One intent to buy, however often the call is made. */
function buyOnce(user, subject, { asked, ...options } = {}) {
  const key = randomUUID();
  return buy(user, subject, {
    key,
    intent: key,
    asked: { ...asked, metadata: { intent: key } },
    poll: (purchase) => ({ ...pollPurchase(user, purchase), intent: key }),
    ...options,
  });
}

const takeTicket = (user, subject) => ({ op: 'ticket', path: `/v1/sales/${subject}/tickets`, user, subject });

const myTicket = (op, method) => (user, subject) => ({
  op,
  method,
  path: `/v1/sales/${subject}/tickets/me`,
  user,
  subject,
});
const pollTicket = myTicket('poll-ticket', 'GET');
const withdrawTicket = myTicket('withdraw-ticket', 'DELETE');

const pollRaffle = (subject) => ({
  op: 'poll-raffle',
  method: 'GET',
  path: `/v1/admin/sales/${subject}/raffle`,
  subject,
});

const closeRaffle = (subject) => ({
  op: 'close-raffle',
  method: 'PATCH',
  path: `/v1/admin/sales/${subject}`,
  subject,
  asked: { raffle: { closesAt: inSeconds(0) } },
});

const createRain = (fields) => keyed('create-rain', '/v1/admin/rains', 'title', fields);

/** A 202 is followed by the same tap again. */
const tap = (user, subject, asked, options) => ({
  op: 'tap',
  path: `/v1/rains/${subject}/taps`,
  user,
  subject,
  asked,
  ...options,
});

const endRound = (subject, round) => ({
  op: 'end-round',
  path: `/v1/admin/rains/${subject}/rounds/${round}/end`,
  subject,
});

const ofRain = (op, method, subject, path, asked) => ({
  op,
  method,
  path: `/v1/admin/rains/${subject}${path}`,
  subject,
  asked,
});

const editRain = (subject, asked) => ofRain('edit-rain', 'PATCH', subject, '', asked);

const setCoupons = (subject, round, codes) =>
  ofRain('set-coupons', 'PUT', subject, `/rounds/${round}/prizes/1/coupons`, codes.join('\n'));

const takeBack = (subject, userIds) => ofRain('take-back', 'POST', subject, '/take-back', { userIds });

const pay = (user, subject) => ({ op: 'pay', path: `/v1/orders/${subject}/pay`, user, subject });

const cancel = (user, subject) => ({ op: 'cancel', path: `/v1/orders/${subject}/cancel`, user, subject });

const checkOut = (user, subject, asked) => ({
  op: 'check-out',
  path: `/v1/orders/${subject}/checkouts`,
  user,
  subject,
  asked,
});

const adjust = (subject, adjustment) => ({
  op: 'adjust',
  method: 'PATCH',
  path: `/v1/admin/orders/${subject}`,
  subject,
  asked: { adjustment },
});

const chooseDelivery = (user, subject, option, line1) => ({
  op: 'choose-delivery',
  method: 'PUT',
  path: `/v1/orders/${subject}/delivery`,
  user,
  subject,
  asked: { option, address: { name: user, phone: '1', line1, city: 'Hangzhou', country: 'CN' } },
});

const approve = (subject, deliveryVersion) => ({
  ...adjust(subject),
  asked: { approved: true, deliveryVersion, adjustment: deliveryVersion },
});

const retryRefund = ({ id }) => ({ op: 'retry', path: `/v1/admin/refunds/${id}/retry`, subject: id });

const readMoney = () => ({
  op: 'read-money',
  method: 'GET',
  path: '/v1/admin/money?timeZone=Asia/Kathmandu',
});

const checkStatement = (provider, day) => ({
  op: 'check-statement',
  path: `/v1/admin/providers/${provider}/statements`,
  asked: { day },
  subject: provider,
});

const report = (subject, amount, paidAt) =>
  keyed(
    'report',
    `/v1/admin/orders/${subject}/payments`,
    'reference',
    { provider: 'bank', amount, paidAt },
    { subject },
  );

const refund = (subject, fields) =>
  keyed('refund', `/v1/admin/orders/${subject}/refunds`, 'note', fields, { subject });

const completeRefund = ({ id }) => ({
  op: 'complete-refund',
  path: `/v1/admin/refunds/${id}/complete`,
  subject: id,
  asked: { reference: randomUUID() },
});

/** With a `reference`, it undoes the completion that has it. */
const failRefund = ({ id }, reference) => ({
  op: 'fail-refund',
  path: `/v1/admin/refunds/${id}/fail`,
  subject: id,
  asked: { note: randomUUID(), reference },
});

/** A restock has no text to store its key in, so the load makes at most one for an order. */
const restock = (subject) => ({
  op: 'restock',
  path: `/v1/admin/orders/${subject}/restocks`,
  subject,
  key: `restock ${subject}`,
  asked: { quantity: 1 },
});

const readReport = (subject) => ({
  op: 'read-report',
  method: 'GET',
  path: `/v1/admin/sales/${subject}/report`,
  subject,
});

const readTimeline = (subject) => ({
  op: 'read-timeline',
  method: 'GET',
  path: `/v1/admin/users/${subject}/timeline`,
  subject,
});

/** A 202 is followed by the same request again. It searches the whole history, which takes minutes late in a long drill. */
const erase = (subject) => ({
  op: 'erase',
  path: `/v1/admin/users/${subject}/erasure`,
  subject,
  patienceMs: 600_000,
  poll: ({ id }) => ({ op: 'poll-erasure', method: 'GET', path: `/v1/admin/erasures/${id}`, subject }),
});

/** Whether the final answer to a claim or a purchase is a win. */
const isWin = ({ body }) => body !== undefined && body.status !== 'rejected';

module.exports = {
  adjust,
  approve,
  buy,
  buyOnce,
  cancel,
  checkOut,
  chooseDelivery,
  claim,
  closeRaffle,
  closeSale,
  completeRefund,
  createPromotion,
  createRain,
  createSale,
  deposit,
  editRain,
  endRound,
  setCoupons,
  takeBack,
  erase,
  failRefund,
  inSeconds,
  isWin,
  pay,
  pollClaim,
  pollPurchase,
  pollRaffle,
  pollTicket,
  prolongSale,
  readReport,
  readTimeline,
  refund,
  report,
  restock,
  retryRefund,
  checkStatement,
  readMoney,
  send,
  sendCampaign,
  takeTicket,
  tap,
  withdraw,
  withdrawTicket,
};
