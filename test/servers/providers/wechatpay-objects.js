// WeChat Pay's objects, as they are on the wire.
const { createCipheriv } = require('node:crypto');
const { chinaTime, randomHex } = require('./formats');

const TRADE_TYPES = { native: 'NATIVE', jsapi: 'JSAPI', h5: 'MWEB', app: 'APP' };
const TRADE_STATES = { open: 'NOTPAY', paid: 'SUCCESS', closed: 'CLOSED' };
const REFUND_STATUS = { processing: 'PROCESSING', succeeded: 'SUCCESS', failed: 'CLOSED' };

const rfc3339 = (time) => `${chinaTime(time).replace(' ', 'T')}+08:00`;
/** Every buyer has a coupon, which catches a merchant that reads the wrong amount. */
const coupon = (amount) => Math.min(Math.ceil(amount / 10), amount - 1);
const refundStatus = ({ status, details }) =>
  status === 'processing' && details.isAbnormal ? 'ABNORMAL' : REFUND_STATUS[status];

function transaction(trade, { appid, mchid }, currency = 'CNY') {
  const order = {
    appid: trade.appid ?? appid,
    mchid,
    out_trade_no: trade.number,
    attach: trade.attach ?? '',
    trade_state: TRADE_STATES[trade.state],
  };
  if (trade.state !== 'paid') return order;
  return {
    ...order,
    transaction_id: trade.reference,
    trade_type: TRADE_TYPES[trade.channel],
    bank_type: 'OTHERS',
    success_time: rfc3339(trade.paidAt),
    payer: { openid: trade.openid ?? 'oBuyer' },
    amount: {
      total: trade.amount,
      payer_total: trade.amount - coupon(trade.amount),
      currency,
      payer_currency: currency,
    },
  };
}

/** What an answer and a notification have in common. They name the status differently. */
const refund = ({ number, amount, status, details: { id, trade, endedAt } }) => ({
  refund_id: id,
  out_refund_no: number,
  transaction_id: trade.reference,
  out_trade_no: trade.number,
  user_received_account: '支付用户零钱',
  ...(status === 'succeeded' && { success_time: rfc3339(endedAt) }),
  amount: {
    total: trade.amount,
    refund: amount,
    payer_total: trade.amount - coupon(trade.amount),
    payer_refund: amount - coupon(amount),
  },
});

function notification(id, type, content, key) {
  const subject = type.split('.')[0].toLowerCase();
  const nonce = randomHex(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(subject));
  const sealed = Buffer.concat([cipher.update(JSON.stringify(content)), cipher.final(), cipher.getAuthTag()]);
  return {
    id,
    create_time: rfc3339(Date.now()),
    resource_type: 'encrypt-resource',
    event_type: type,
    summary: subject === 'refund' ? '退款结果' : '支付成功',
    resource: {
      original_type: subject,
      algorithm: 'AEAD_AES_256_GCM',
      ciphertext: sealed.toString('base64'),
      associated_data: subject,
      nonce,
    },
  };
}

module.exports = { TRADE_TYPES, coupon, notification, refund, refundStatus, rfc3339, transaction };
