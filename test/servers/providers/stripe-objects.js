// Stripe's parameters and objects, as they are on the wire.
const { json, seconds, total } = require('./formats');

const API_VERSION = '2026-12-16.endive';
const SESSION_STATUS = { open: 'open', closed: 'expired' };
const INTENT_STATUS = { paid: 'succeeded', pending: 'processing', failed: 'requires_payment_method' };

/** Reads `a[b][0]=c`. A list becomes an object whose keys are numbers. */
function parseParameters({ method, url, body }) {
  const parameters = Object.create(null);
  for (const [name, value] of method === 'GET' ? url.searchParams : new URLSearchParams(body)) {
    const path = name.replaceAll(']', '').split('[');
    const leaf = path.pop();
    path.reduce((node, key) => (node[key] ??= Object.create(null)), parameters)[leaf] = value;
  }
  return parameters;
}

const error = (status, message, more) =>
  json(status, { error: { type: 'invalid_request_error', message, ...more } });
const missing = (id) => error(404, `No such object: '${id}'`, { code: 'resource_missing' });
const invalid = (param) => ({ ...error(400, `Invalid or missing ${param}`, { param }), isInvalid: true });

const charge = (trade) => ({
  id: trade.chargeId,
  object: 'charge',
  amount: trade.amount,
  amount_refunded: total(trade.refunds.filter(({ status }) => status !== 'failed')),
  created: seconds(trade.chargedAt),
  currency: trade.currency,
  metadata: trade.intentMetadata,
  paid: trade.state === 'paid',
  payment_intent: trade.reference,
  status: trade.state === 'paid' ? 'succeeded' : trade.state,
});

const intent = (trade, expandsCharge) => ({
  id: trade.reference,
  object: 'payment_intent',
  amount: trade.amount,
  amount_received: trade.state === 'paid' ? trade.amount : 0,
  created: seconds(trade.chargedAt),
  currency: trade.currency,
  latest_charge: expandsCharge ? charge(trade) : trade.chargeId,
  metadata: trade.intentMetadata,
  status: INTENT_STATUS[trade.state],
});

function session(trade, expand = []) {
  const expandsCharge = expand.includes('payment_intent.latest_charge');
  const expandsIntent = trade.reference && (expandsCharge || expand.includes('payment_intent'));
  return {
    id: trade.id,
    object: 'checkout.session',
    amount_total: trade.amount,
    client_reference_id: trade.number,
    created: seconds(trade.createdAt),
    currency: trade.currency,
    expires_at: seconds(trade.expiresAt),
    livemode: false,
    metadata: trade.metadata,
    mode: 'payment',
    payment_intent: expandsIntent ? intent(trade, expandsCharge) : (trade.reference ?? null),
    payment_status: trade.state === 'paid' ? 'paid' : 'unpaid',
    status: SESSION_STATUS[trade.state] ?? 'complete',
    url: trade.state === 'open' ? trade.url : null,
  };
}

const refund = ({ amount, status, details: { id, trade, createdAt, metadata } }) => ({
  id,
  object: 'refund',
  amount,
  charge: trade.chargeId,
  created: seconds(createdAt),
  currency: trade.currency,
  ...(status === 'failed' && { failure_reason: 'expired_or_canceled_card' }),
  metadata,
  payment_intent: trade.reference,
  status: status === 'processing' ? 'pending' : status,
});

const dispute = ({ id, trade, status, createdAt }) => ({
  id,
  object: 'dispute',
  amount: trade.amount,
  charge: trade.chargeId,
  created: seconds(createdAt),
  currency: trade.currency,
  payment_intent: trade.reference,
  status: status === 'open' ? 'needs_response' : status,
});

const event = (type, object) => ({
  object: 'event',
  api_version: API_VERSION,
  created: seconds(Date.now()),
  data: { object },
  livemode: false,
  type,
});

module.exports = { charge, dispute, error, event, invalid, missing, parseParameters, refund, session };
