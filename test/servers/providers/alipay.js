const { createHash } = require('node:crypto');
const { alipayBill } = require('./alipay-bill');
const {
  fen,
  idsOf,
  invalid,
  parametersOf,
  refunded,
  refusal,
  statusOf,
  success,
  textToSign,
} = require('./alipay-objects');
const {
  DAY,
  HOUR,
  chinaTime,
  firstInvalid,
  fits,
  fromChinaTime,
  json,
  parseObject,
  randomDigits,
  randomHex,
  yuan,
} = require('./formats');
const { KeyPair } = require('./key-pair');
const { StandIn } = require('./stand-in');

const BILL_PATH = '/downloadBillFile.resource';
const TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;
const PAGES = {
  'alipay.trade.page.pay': { channel: 'page', product: 'FAST_INSTANT_TRADE_PAY' },
  'alipay.trade.wap.pay': { channel: 'wap', product: 'QUICK_WAP_WAY' },
  'alipay.trade.app.pay': { channel: 'app', product: 'QUICK_MSECURITY_PAY' },
};
const METHODS = new Map([
  ['alipay.trade.precreate', ['start', 'precreate']],
  ['alipay.trade.query', ['query', 'query']],
  ['alipay.trade.close', ['close', 'close']],
  ['alipay.trade.refund', ['refund', 'createRefund']],
  ['alipay.trade.fastpay.refund.query', ['refund-query', 'queryRefund']],
  ['alipay.fund.trans.uni.transfer', ['payout', 'createTransfer']],
  ['alipay.fund.trans.common.query', ['payout-query', 'queryTransfer']],
  ['alipay.data.dataservice.bill.downloadurl.query', ['statement', 'offerBill']],
]);

const TRANSFER_STATUSES = { waiting: 'DEALING', succeeded: 'SUCCESS', failed: 'REFUND' };
const IDENTITIES = {
  ALIPAY_USER_ID: /^2088\d{12}$/,
  ALIPAY_LOGON_ID: /@|^\d{11}$/,
  ALIPAY_OPEN_ID: /^[\w-]{20,}$/,
};

const isTransfer = (fields) =>
  fields.product_code === 'TRANS_ACCOUNT_NO_PWD' && fields.biz_scene === 'DIRECT_TRANSFER';

/** What Alipay calls a certificate: the MD5 of its issuer and its serial number. */
const snOf = (name, serial) => createHash('md5').update(`CN=${name}${serial}`).digest('hex');
const bare = (pem) => pem.replace(/-----.+|\n/g, '');

/** Alipay's gateway.do. A trade is 'unopened', and unknown to the API, until the buyer opens or scans it. */
class AlipayStandIn extends StandIn {
  name = 'alipay';
  channels = ['page', 'wap', 'app', 'qr'];
  flaws = ['forged', 'unpaid', 'other-merchant'];
  appId = `2021${randomDigits(12)}`;
  sellerId = `2088${randomDigits(12)}`;
  merchantKeys = new KeyPair();
  keys = new KeyPair();
  qrCodes = new Map();
  openedTrades = new Map();

  /** The code with which it refuses every refund, if any. */
  refundRefusal = undefined;

  /** An application has either certificates or a public key. */
  constructor({ hasCertificates = false } = {}) {
    super();
    this.certificates = hasCertificates && {
      ALIPAY_APP_CERTIFICATE: this.merchantKeys.certificate('app', 11),
      ALIPAY_PUBLIC_CERTIFICATE: this.keys.certificate('alipay', 12) + this.keys.certificate('issuer', 13),
      ALIPAY_ROOT_CERTIFICATE: this.keys.certificate('root', 14) + this.keys.certificate('older', 15),
    };
  }

  /** The keys are as Alipay's tool prints them. */
  get env() {
    return {
      ALIPAY_APP_ID: this.appId,
      ALIPAY_SELLER_ID: this.sellerId,
      ALIPAY_PRIVATE_KEY: bare(this.merchantKeys.privatePem),
      ...(this.certificates || { ALIPAY_PUBLIC_KEY: bare(this.keys.publicPem) }),
      ALIPAY_API_URL: `${this.url}/gateway.do`,
    };
  }

  open(checkout) {
    const offer = this.offerOf(checkout);
    if (Date.now() >= offer.expiresAt) return null;
    const trade = this.find({ out_trade_no: offer.number });
    if (trade) return trade.state === 'open' && trade.amount === offer.amount ? trade : null;
    Object.assign(offer, { state: 'open', reference: this.newReference(), createdAt: Date.now() });
    this.trades.set(offer.number, offer);
    this.openedTrades.set(offer.reference, offer);
    this.announceTrade('other', offer);
    return offer;
  }

  isSigned({ sign, ...fields }) {
    return (
      fields.app_id === this.appId &&
      fields.sign_type === 'RSA2' &&
      fields.app_cert_sn === (this.certificates ? snOf('app', 11) : undefined) &&
      fields.alipay_root_cert_sn ===
        (this.certificates ? `${snOf('root', 14)}_${snOf('older', 15)}` : undefined) &&
      this.merchantKeys.signed(textToSign(fields), sign)
    );
  }

  refuseStranger(request) {
    if (request.url.pathname === BILL_PATH || this.isSigned(parametersOf(request))) return null;
    // It has no key to sign with for an application that it does not know.
    if (parametersOf(request).app_id !== this.appId)
      return json(200, { error_response: { code: '40002', sub_code: 'isv.invalid-app-id' } });
    return this.answer(request, {
      code: '40002',
      msg: 'Invalid Arguments',
      sub_code: 'isv.invalid-signature',
      sub_msg: '验签出错',
    });
  }

  route(request) {
    const parameters = parametersOf(request);
    if (request.url.pathname === BILL_PATH)
      return { operation: 'statement', act: () => this.download(parameters.token) ?? { status: 404 } };
    if (request.url.pathname !== '/gateway.do' || !METHODS.has(parameters.method)) return null;
    const [operation, action] = METHODS.get(parameters.method);
    return {
      operation,
      act: () => this.answer(request, this[action](parseObject(parameters.biz_content), parameters)),
    };
  }

  /** The gateway says even these with HTTP 200, and a system error has the code of any refusal. */
  failure(fault, request) {
    if (request.url.pathname === BILL_PATH) return { status: Number(fault) };
    const tooMany = {
      code: '40005',
      msg: 'Call Limited',
      sub_code: 'isv.app-call-limited',
      sub_msg: '调用频次超限',
    };
    return this.answer(request, fault === '429' ? tooMany : refusal('ACQ.SYSTEM_ERROR', '系统错误'));
  }

  answer(request, content) {
    const method = parametersOf(request).method ?? 'error';
    // Slashes are escaped as Alipay's are, so that a check of parsed and rewritten JSON fails.
    const text = JSON.stringify(content).replaceAll('/', '\\/');
    const certificate = this.certificates ? `"alipay_cert_sn":"${snOf('alipay', 12)}",` : '';
    const body = `{"${method.replaceAll('.', '_')}_response":${text},${certificate}"sign":"${this.keys.sign(text)}"}`;
    return { status: 200, headers: { 'content-type': 'text/html;charset=utf-8' }, body };
  }

  /** Gives `{ offer }`, a trade that is not opened yet, or the `{ field }` that is invalid. */
  readOffer(order, { notify_url: notifyUrl }, { channel, product }) {
    const { out_trade_no: number, subject, time_expire: expiry, passback_params: passback } = order;
    const amount = fen(order.total_amount);
    const field = firstInvalid({
      out_trade_no: fits(number, /^\w{1,64}$/),
      total_amount: amount > 0 && amount <= 1e10,
      subject: fits(subject, /^[^/=&]{1,256}$/u),
      product_code: order.product_code === product,
      seller_id: (order.seller_id ?? this.sellerId) === this.sellerId,
      time_expire: expiry === undefined || (fits(expiry, TIME) && fromChinaTime(expiry)),
    });
    if (field) return { field };
    const latest = Date.now() + (channel === 'qr' ? 2 * HOUR : 15 * DAY);
    const expiresAt = expiry ? Math.min(fromChinaTime(expiry), latest) : latest;
    return {
      offer: this.newTrade({
        state: 'unopened',
        number,
        amount,
        subject,
        channel,
        passback,
        notifyUrl,
        expiresAt,
      }),
    };
  }

  precreate(order, parameters) {
    const { offer, field } = this.readOffer(order, parameters, { channel: 'qr', product: 'QR_CODE_OFFLINE' });
    if (field || offer.expiresAt <= Date.now()) return invalid(field ?? 'time_expire');
    const trade = this.find({ out_trade_no: offer.number });
    if (!trade) this.trades.set(offer.number, offer);
    else if (statusOf(trade) === 'TRADE_SUCCESS') return refusal('ACQ.TRADE_HAS_SUCCESS');
    else if (statusOf(trade) === 'TRADE_CLOSED') return refusal('ACQ.TRADE_HAS_CLOSE');
    else if (trade.amount !== offer.amount) return refusal('ACQ.CONTEXT_INCONSISTENT');
    const qrCode = `${this.url}/qr/${randomHex(24)}`;
    this.qrCodes.set(qrCode, offer);
    return success({ out_trade_no: offer.number, qr_code: qrCode });
  }

  query(ids) {
    const trade = this.find(ids);
    if (!trade) return refusal('ACQ.TRADE_NOT_EXIST');
    return success({
      ...idsOf(trade),
      trade_status: statusOf(trade),
      total_amount: yuan(trade.amount),
      send_pay_date: trade.paidAt && chinaTime(trade.paidAt),
    });
  }

  /** Nothing is remembered of an unopened trade, so it can still be paid. */
  close(ids) {
    const trade = this.find(ids);
    if (!trade) return refusal('ACQ.TRADE_NOT_EXIST');
    if (trade.state !== 'open') return refusal('ACQ.TRADE_STATUS_ERROR');
    this.closeTrade(trade);
    return success(idsOf(trade));
  }

  createRefund(fields) {
    const amount = fen(fields.refund_amount);
    const field = firstInvalid({
      refund_amount: amount > 0,
      out_request_no: fits(fields.out_request_no ?? '', /^.{0,64}$/),
    });
    if (field) return invalid(field);
    const trade = this.find(fields);
    if (!trade) return refusal('ACQ.TRADE_NOT_EXIST');
    // The fee is the sum of all the trade's refunds, not the amount of this one.
    const outcome = (moved) =>
      success({ ...idsOf(trade), fund_change: moved ? 'Y' : 'N', refund_fee: yuan(refunded(trade)) });
    const number = fields.out_request_no || trade.number;
    const earlier = this.refundOf(trade, number);
    if (earlier) return earlier.amount === amount ? outcome(false) : refusal('ACQ.DISCORDANT_REPEAT_REQUEST');
    if (this.refundRefusal) return refusal(this.refundRefusal);
    if (statusOf(trade) === 'TRADE_CLOSED') return refusal('ACQ.TRADE_HAS_CLOSE');
    if (statusOf(trade) !== 'TRADE_SUCCESS') return refusal('ACQ.TRADE_STATUS_ERROR');
    if (!fields.out_request_no && amount !== trade.amount) return refusal('ACQ.REFUND_AMT_NOT_EQUAL_TOTAL');
    if (amount > this.refundable(trade)) return refusal('ACQ.REASON_TRADE_REFUND_FEE_ERR');
    if (this.refundFate === 'refuse') return refusal('ACQ.SELLER_BALANCE_NOT_ENOUGH');
    const refund = this.addRefund(trade, number, amount);
    if (this.refundFate === 'succeed') this.endRefund(refund, 'succeeded');
    return outcome(refund.status === 'succeeded');
  }

  /** A refund that is under way, has failed or was never asked for gets the same empty success. */
  queryRefund(fields) {
    if (!fields.out_request_no) return invalid('out_request_no');
    const trade = this.find(fields);
    if (!trade) return refusal('ACQ.TRADE_NOT_EXIST');
    const refund = this.refundOf(trade, fields.out_request_no);
    if (refund?.status !== 'succeeded') return success();
    return success({
      ...idsOf(trade),
      out_request_no: refund.number,
      total_amount: yuan(trade.amount),
      refund_amount: yuan(refund.amount),
      refund_status: 'REFUND_SUCCESS',
    });
  }

  /** A repeat gets the same transfer. */
  createTransfer(fields) {
    const { out_biz_no: number, payee_info: { identity: account, identity_type: type, name } = {} } = fields;
    const amount = fen(fields.trans_amount);
    const isPayee = fits(account, IDENTITIES[type] ?? /^$/) && (name || type !== 'ALIPAY_LOGON_ID');
    if (!isTransfer(fields) || !isPayee || !(amount >= 10) || !fits(number, /^\w{1,64}$/))
      return refusal('INVALID_PARAMETER');
    if (!this.payoutNamed(number)) {
      if (this.payoutFate === 'refuse') return refusal('PAYEE_NOT_EXIST');
      if (this.payoutFate === 'unfunded') return refusal('PAYER_BALANCE_NOT_ENOUGH');
      this.addPayout({ number, account, amount, name });
    }
    return this.queryTransfer(fields);
  }

  queryTransfer(fields) {
    if (!isTransfer(fields)) return refusal('INVALID_PARAMETER');
    const payout = this.payoutNamed(fields.out_biz_no);
    if (!payout) return refusal('ORDER_NOT_EXIST');
    const { number, reference, status, amount } = payout;
    return success({
      out_biz_no: number,
      order_id: reference,
      status: TRANSFER_STATUSES[status],
      trans_amount: yuan(amount),
    });
  }

  newAccount() {
    return `2088${randomDigits(12)}`;
  }

  offerBill({ bill_type: type, bill_date: day }) {
    if (type !== 'trade' || !fits(day, /^\d{4}-\d\d-\d\d$/)) return refusal('isv.invalid_arguments');
    const trades = this.paidOn(day);
    const refunds = this.refunds.filter(
      ({ status, details }) => status === 'succeeded' && chinaTime(details.endedAt).startsWith(day),
    );
    if (trades.length + refunds.length === 0) return refusal('isp.bill_not_exist');
    const bill = alipayBill(this.sellerId, day, trades, refunds);
    return success({ bill_download_url: this.offerDownload(BILL_PATH, bill, 30_000) });
  }

  /** No timers run, so a trade whose time is up closes when it is next looked at. */
  find({ trade_no: reference, out_trade_no: number }) {
    const trade = reference
      ? (this.openedTrades.get(reference) ?? this.paidTrades.get(reference))
      : this.trades.get(number);
    if (trade?.state === 'open' && Date.now() >= trade.expiresAt) this.closeTrade(trade);
    return trade?.state === 'unopened' ? undefined : trade;
  }

  /** The number of a failed refund is free to be tried again. */
  refundOf(trade, number) {
    return trade.refunds.find((refund) => refund.number === number && refund.status !== 'failed');
  }

  closeTrade(trade) {
    trade.state = 'closed';
    this.announceTrade('other', trade);
  }

  offerOf(checkout) {
    const gateway = `${this.url}/gateway.do?`;
    const url = checkout.appParameters ? gateway + checkout.appParameters.orderString : checkout.url;
    if (!url?.startsWith(gateway)) return this.known(this.qrCodes.get(checkout.qrCode), checkout);
    const parameters = parametersOf({ url: new URL(url) });
    this.expectSigned(this.isSigned(parameters));
    const { offer, field } = this.readOffer(
      parseObject(parameters.biz_content),
      parameters,
      this.known(PAGES[parameters.method], checkout),
    );
    if (field) throw new Error(`Alipay would show an error page, because ${field} is invalid`);
    return offer;
  }

  tradeOf(checkout) {
    const offer = this.offerOf(checkout);
    return this.trades.get(offer.number) ?? offer;
  }

  newReference() {
    return `${chinaTime(Date.now()).slice(0, 10).replaceAll('-', '')}22${randomDigits(18)}`;
  }

  announcePayment(trade) {
    this.announceTrade('payment', trade);
  }

  /** It is the trade's notification again, with three more fields. Nothing tells of a failure. */
  announceRefund({ number, status, details: { trade, endedAt } }) {
    if (status !== 'succeeded') return;
    this.announceTrade('refund', trade, {
      out_biz_no: number,
      refund_fee: yuan(refunded(trade)),
      gmt_refund: `${chinaTime(endedAt)}.000`,
    });
  }

  announceTrade(kind, trade, more) {
    const fields = { ...this.describe(trade), ...more };
    this.announce(kind, trade, (stamp) => this.notice(fields, stamp));
  }

  oddRequest(trade, flaw, stamp) {
    const fields = this.describe({
      ...trade,
      reference: trade.reference ?? this.newReference(),
      refunds: [],
    });
    if (flaw === 'unpaid') fields.trade_status = 'TRADE_CLOSED';
    if (flaw === 'other-merchant') fields.seller_id = '2088000000000000';
    return this.notice(fields, stamp, flaw === 'forged' ? this.merchantKeys : this.keys);
  }

  describe(trade) {
    return {
      ...idsOf(trade),
      app_id: this.appId,
      seller_id: this.sellerId,
      subject: trade.subject,
      trade_status: statusOf(trade),
      total_amount: yuan(trade.amount),
      gmt_create: chinaTime(trade.createdAt),
      ...(trade.paidAt && { gmt_payment: chinaTime(trade.paidAt), receipt_amount: yuan(trade.amount) }),
      ...(trade.passback && { passback_params: trade.passback }),
    };
  }

  /** Unlike a request's, a notification's signature leaves out `sign_type`. */
  notice(fields, { id, signedAt }, keys = this.keys) {
    const signed = {
      ...fields,
      notify_id: id,
      notify_time: chinaTime(signedAt),
      notify_type: 'trade_status_sync',
      charset: 'utf-8',
      version: '1.0',
    };
    const body = new URLSearchParams({
      ...signed,
      sign_type: 'RSA2',
      sign: keys.sign(textToSign(signed)),
    }).toString();
    return { headers: { 'content-type': 'application/x-www-form-urlencoded; charset=utf-8' }, body };
  }

  acknowledges(status, body) {
    return status === 200 && body === 'success';
  }
}

module.exports = { AlipayStandIn };
