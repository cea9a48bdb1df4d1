const { chinaTime, total, yuan } = require('./formats');
const { TRADE_TYPES, coupon, refundStatus } = require('./wechatpay-objects');

const COLUMNS =
  '交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,付款银行,货币种类,' +
  '应结订单金额,代金券金额,微信退款单号,商户退款单号,退款金额,充值券退款金额,退款类型,退款状态,' +
  '商品名称,商户数据包,手续费,费率,订单金额,申请退款金额,费率备注';
const TOTALS = '总交易单数,应结订单总金额,退款总金额,充值券退款总金额,手续费总金额,订单总金额,申请退款总金额';
/** That of a merchant who has never used coupons of its own. Its amounts are whole. */
const OLDER_COLUMNS =
  '交易时间,公众账号ID,商户号,子商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,付款银行,货币种类,' +
  '总金额,企业红包金额,微信退款单号,商户退款单号,退款金额,企业红包退款金额,退款类型,退款状态,商品名称,商户数据包,手续费,费率';
/** A bill has its own words for two of the API's. */
const REFUND_STATUS = { CLOSED: 'FAIL', ABNORMAL: 'CHANGE' };

/** Nothing is quoted. A backtick leads each cell, and the merchant's commas and line breaks are escaped. */
const line = (cells) =>
  cells.map((cell) => `\`${String(cell).replaceAll(',', '\\ ').replaceAll('\n', '\\n')}`).join(',');

/** The trade bill of type ALL. It lists every refund that was accepted, however that ended. */
function wechatPayBill({ appid, mchid }, trades, refunds, isOlder) {
  const settled = ({ amount }) => ({ amount: isOlder ? amount : amount - coupon(amount) });
  const row = (trade, time, state, middle, paid, refunded) =>
    line([
      ...[chinaTime(time), appid, mchid, 0, '', trade.reference, trade.number, trade.openid ?? 'oBuyer'],
      ...[TRADE_TYPES[trade.channel], state, 'OTHERS', 'CNY', ...middle],
      ...[trade.subject, trade.attach ?? '', '0.00000', '0.00%'],
      ...(isOlder ? [] : [yuan(paid), yuan(refunded), '']),
    ]);
  const paymentRows = trades.map((trade) => {
    const middle = [yuan(settled(trade).amount), yuan(coupon(trade.amount)), 0, 0, '0.00', '0.00', '', ''];
    return row(trade, trade.paidAt, 'SUCCESS', middle, trade.amount, 0);
  });
  const refundRows = refunds.map((refund) => {
    const { id, trade, createdAt } = refund.details;
    const status = REFUND_STATUS[refundStatus(refund)] ?? refundStatus(refund);
    const middle = [
      '0.00',
      '0.00',
      id,
      refund.number,
      yuan(settled(refund).amount),
      '0.00',
      'ORIGINAL',
      status,
    ];
    return row(trade, createdAt, 'REFUND', middle, 0, refund.amount);
  });
  const sums = [trades.map(settled), refunds.map(settled), [], [], trades, refunds].map(total).map(yuan);
  const lines = [
    isOlder ? OLDER_COLUMNS : COLUMNS,
    ...paymentRows,
    ...refundRows,
    TOTALS,
    line([trades.length + refunds.length, ...sums]),
  ];
  return Buffer.from(`\ufeff${lines.join('\r\n')}\r\n`);
}

module.exports = { wechatPayBill };
