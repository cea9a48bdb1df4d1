const { createHash, privateDecrypt } = require('node:crypto');
const { gzipSync } = require('node:zlib');
const {
  DAY,
  HOUR,
  MINUTE,
  chinaTime,
  firstInvalid,
  fits,
  json,
  parseObject,
  randomDigits,
  randomHex,
  seconds,
} = require('./formats');
const { KeyPair } = require('./key-pair');
const { RateWindow } = require('./rate-window');
const { StandIn } = require('./stand-in');
const { wechatPayBill } = require('./wechatpay-bill');
const objects = require('./wechatpay-objects');

const LINK_LIFE = { native: 2 * HOUR, jsapi: 2 * HOUR, h5: 5 * MINUTE, app: 2 * HOUR };
const FAILING_REFUNDS_PER_SECOND = 6;
const NOTIFY_URL = /^https?:\/\/[^?]{1,247}$/;
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d$/;
const ROUTES = [
  [/^POST \/v3\/pay\/transactions\/(native|jsapi|h5|app)$/, 'start', 'prepay'],
  [/^GET \/v3\/pay\/transactions\/out-trade-no\/([^/]+)$/, 'query', 'query'],
  [/^POST \/v3\/pay\/transactions\/out-trade-no\/([^/]+)\/close$/, 'close', 'close'],
  [/^POST \/v3\/refund\/domestic\/refunds$/, 'refund', 'createRefund'],
  [/^GET \/v3\/refund\/domestic\/refunds\/([^/]+)$/, 'refund-query', 'queryRefund'],
  [/^POST \/v3\/fund-app\/mch-transfer\/transfer-bills$/, 'payout', 'createTransfer'],
  [/^GET \/v3\/fund-app\/mch-transfer\/transfer-bills\/out-bill-no\/(\w+)$/, 'payout-query', 'queryTransfer'],
  [/^GET \/v3\/bill\/tradebill$/, 'statement', 'offerBill'],
  [/^GET \/v3\/billdownload\/file$/, 'statement', 'sendBill'],
  [/^POST \/v3\/security\/echo$/, 'check', 'echo'],
];

const TRANSFER_STATES = { waiting: 'WAIT_USER_CONFIRM', succeeded: 'SUCCESS', failed: 'FAIL' };

const transferOf = ({ number, reference, status, amount }) => ({
  out_bill_no: number,
  transfer_bill_no: reference,
  state: TRANSFER_STATES[status],
  transfer_amount: amount,
  ...(status === 'failed' && { fail_reason: 'OVERDUE_CLOSE' }),
});

const lines = (...parts) => `${parts.join('\n')}\n`;

/** WeChat Pay's API v3, for a direct merchant that is switching from platform certificates to the public key. */
class WechatPayStandIn extends StandIn {
  name = 'wechatpay';
  channels = ['native', 'jsapi', 'h5', 'app', 'miniprogram'];
  patienceMs = 5_000;
  merchant = { appid: `wx${randomHex(16)}`, mchid: `19${randomDigits(8)}` };
  merchantKeys = new KeyPair();
  serial = randomHex(40).toUpperCase();
  keys = new KeyPair();
  keyId = `PUB_KEY_ID_${randomDigits(34)}`;
  certificateKeys = new KeyPair();
  certificateSerial = `5${randomHex(40).slice(1).toUpperCase()}`;
  certificate = this.certificateKeys.certificate('Tenpay', `0x${this.certificateSerial}`);
  /** Which of 'key' and 'certificate' sign, in turn. */
  signers = ['key', 'certificate'];
  signatures = 0;
  mobileAppId = `wx${randomHex(16)}`;
  miniprogramAppId = `wx${randomHex(16)}`;
  hasOlderBill = false;
  refundsApartMs = MINUTE;
  failedRefunds = new RateWindow();
  apiV3Key = randomHex(32);
  links = new Map();
  refundsByNumber = new Map();

  get env() {
    return {
      WECHATPAY_MERCHANT_ID: this.merchant.mchid,
      WECHATPAY_APP_ID: this.merchant.appid,
      WECHATPAY_SERIAL: this.serial,
      WECHATPAY_PRIVATE_KEY: this.merchantKeys.privatePem,
      WECHATPAY_API_V3_KEY: this.apiV3Key,
      WECHATPAY_PUBLIC_KEY_ID: this.keyId,
      WECHATPAY_PUBLIC_KEY: this.keys.publicPem,
      WECHATPAY_PLATFORM_CERTIFICATES: this.certificate,
      WECHATPAY_MOBILE_APP_ID: this.mobileAppId,
      WECHATPAY_MINIPROGRAM_APP_ID: this.miniprogramAppId,
      WECHATPAY_API_URL: this.url,
    };
  }

  /** A link may die before its order does. */
  open(checkout) {
    return Date.now() < this.linkOf(checkout).expiresAt ? super.open(checkout) : null;
  }

  /** An abnormal refund waits for a person, so it counts as processing and can still end either way. */
  endRefund(refund, status) {
    if (status !== 'abnormal' || refund.status !== 'processing') return super.endRefund(refund, status);
    refund.details.isAbnormal = true;
    this.announceRefund(refund);
  }

  refuseStranger({ method, url, headers: { authorization = '' }, body }) {
    const given = Object.fromEntries(
      [...authorization.matchAll(/(\w+)="([^"]*)"/g)].map((match) => match.slice(1)),
    );
    const isMerchant =
      authorization.startsWith('WECHATPAY2-SHA256-RSA2048 ') &&
      given.mchid === this.merchant.mchid &&
      given.serial_no === this.serial &&
      Math.abs(Date.now() - given.timestamp * 1000) <= 5 * MINUTE &&
      this.merchantKeys.signed(
        lines(method, url.pathname + url.search, given.timestamp, given.nonce_str, body),
        given.signature,
      );
    return isMerchant ? null : json(401, { code: 'SIGN_ERROR', message: '签名错误' });
  }

  route(request) {
    const { operation, action, part } = this.match(ROUTES, request);
    const fields =
      request.method === 'GET' ? Object.fromEntries(request.url.searchParams) : parseObject(request.body);
    return action && { operation, act: () => this[action](fields, part, request.headers) };
  }

  failure(fault) {
    return fault === '429'
      ? this.error(429, 'FREQUENCY_LIMITED', '频率超限')
      : this.error(500, 'SYSTEM_ERROR', '系统错误');
  }

  prepay(fields, channel) {
    const {
      out_trade_no: number,
      description: subject,
      notify_url: notifyUrl,
      attach,
      scene_info: scene,
      time_expire: expiry,
    } = fields;
    const { total: amount, currency = 'CNY' } = fields.amount ?? {};
    const openid = fields.payer?.openid;
    const { appid } = fields;
    const appids = { app: [this.mobileAppId], jsapi: [this.merchant.appid, this.miniprogramAppId] };
    const field = firstInvalid({
      appid: (appids[channel] ?? [this.merchant.appid]).includes(appid),
      mchid: fields.mchid === this.merchant.mchid,
      out_trade_no: fits(number, /^[\w|*-]{6,32}$/),
      description: fits(subject, /^[^\u{10000}-\u{10ffff}]+$/u) && Buffer.byteLength(subject) <= 127,
      attach: fits(attach ?? '', /^.{0,128}$/su),
      notify_url: fits(notifyUrl, NOTIFY_URL),
      time_expire: expiry === undefined || (fits(expiry, RFC_3339) && Date.parse(expiry)),
      amount: Number.isInteger(amount) && amount > 0 && currency === 'CNY',
      payer: channel !== 'jsapi' || openid,
      scene_info: channel !== 'h5' || (scene?.payer_client_ip && scene.h5_info?.type),
    });
    if (field) return this.invalid(field);

    // A time that is too near is put off without a word.
    const expiresAt = expiry ? Math.max(Date.parse(expiry), Date.now() + MINUTE) : Date.now() + 7 * DAY;
    const terms = JSON.stringify([channel, amount, subject, expiry]);
    const trade =
      this.trades.get(number) ??
      this.newTrade({ appid, number, amount, subject, channel, attach, openid, notifyUrl, expiresAt, terms });
    if (trade.state === 'paid') return this.error(400, 'ORDERPAID', '该订单已支付');
    if (trade.state === 'closed') return this.error(400, 'ORDER_CLOSED', '该订单已关闭');
    if (trade.terms !== terms) return this.error(403, 'OUT_TRADE_NO_USED', '商户订单号重复');
    this.trades.set(number, trade);

    const id = `wx${randomHex(32)}`;
    this.links.set(id, { trade, expiresAt: Date.now() + LINK_LIFE[channel] });
    if (channel === 'native') return this.answer(200, { code_url: `weixin://wxpay/bizpayurl?pr=${id}` });
    return this.answer(
      200,
      channel === 'h5' ? { h5_url: `${this.url}/checkmweb?prepay_id=${id}` } : { prepay_id: id },
    );
  }

  query({ mchid }, number) {
    return this.withTrade(mchid, number, (trade) => {
      const order = objects.transaction(trade, this.merchant);
      return this.answer(200, trade.refunds.length > 0 ? { ...order, trade_state: 'REFUND' } : order);
    });
  }

  close({ mchid }, number) {
    return this.withTrade(mchid, number, (trade) => {
      if (trade.state === 'paid') return this.error(400, 'ORDER_PAID', '该订单已支付');
      trade.state = 'closed';
      return this.answer(204);
    });
  }

  withTrade(mchid, number, act) {
    if (mchid !== this.merchant.mchid) return this.invalid('mchid');
    return this.trades.has(number)
      ? act(this.trades.get(number))
      : this.error(404, 'ORDER_NOT_EXIST', '订单不存在');
  }

  echo({ echo_message }) {
    return this.answer(200, { echo_message });
  }

  createRefund(fields) {
    if (this.failedRefunds.isFull(FAILING_REFUNDS_PER_SECOND)) return this.tooManyRefunds();
    const answer = this.tryRefund(fields);
    if (answer.status !== 200) this.failedRefunds.add();
    return answer;
  }

  tooManyRefunds() {
    this.limited++;
    return this.failure('429');
  }

  tryRefund(fields) {
    const { out_refund_no: number, transaction_id: reference, notify_url: notifyUrl } = fields;
    const { refund: amount, total, currency } = fields.amount ?? {};
    const field = firstInvalid({
      transaction_id: reference ?? fields.out_trade_no,
      out_refund_no: fits(number, /^[\w|*@-]{1,64}$/),
      reason: Buffer.byteLength(String(fields.reason ?? '')) <= 80,
      notify_url: notifyUrl === undefined || fits(notifyUrl, NOTIFY_URL),
      amount: Number.isInteger(amount) && amount > 0 && currency === 'CNY',
    });
    if (field) return this.invalid(field);
    const trade = reference ? this.paidTrades.get(reference) : this.trades.get(fields.out_trade_no);
    if (trade?.state !== 'paid') return this.error(404, 'RESOURCE_NOT_EXISTS', '订单不存在');
    const earlier = this.refundsByNumber.get(number);
    if (total !== trade.amount || (earlier && (earlier.amount !== amount || earlier.details.trade !== trade)))
      return this.error(400, 'INVALID_REQUEST', '订单金额或退款金额与之前请求不一致');
    if (earlier) return this.queryRefund(fields, number);
    const isRecent = ({ status, details }) =>
      status !== 'failed' && Date.now() < details.createdAt + this.refundsApartMs;
    if (trade.refunds.some(isRecent)) return this.tooManyRefunds();
    if (amount > this.refundable(trade))
      return this.error(400, 'INVALID_REQUEST', '申请退款金额超过订单可退金额');
    if (this.refundFate === 'refuse') return this.error(403, 'NOT_ENOUGH', '基本账户余额不足');

    const refund = this.addRefund(trade, number, amount, { id: `50${randomDigits(27)}`, notifyUrl });
    const accepted = this.queryRefund(fields, number);
    if (this.refundFate === 'succeed') this.endRefund(refund, 'succeeded');
    return accepted;
  }

  addRefund(...terms) {
    const refund = super.addRefund(...terms);
    this.refundsByNumber.set(refund.number, refund);
    return refund;
  }

  queryRefund(_fields, number) {
    const refund = this.refundsByNumber.get(number);
    if (!refund) return this.error(404, 'RESOURCE_NOT_EXISTS', '退款单不存在');
    return this.answer(200, {
      ...objects.refund(refund),
      status: objects.refundStatus(refund),
      channel: 'ORIGINAL',
      create_time: objects.rfc3339(refund.details.createdAt),
    });
  }

  /** A repeat gets the same transfer. Only this answer has what the user confirms with. */
  createTransfer(fields, _part, { 'wechatpay-serial': serial }) {
    const { out_bill_no: number, openid: account, transfer_amount: amount, user_name: sealed } = fields;
    const keys = { [this.keyId]: this.keys, [this.certificateSerial]: this.certificateKeys }[serial];
    const field = firstInvalid({
      appid: fields.appid === this.merchant.appid,
      out_bill_no: fits(number, /^[a-z\d]{1,32}$/i),
      openid: account && this.payoutFate !== 'refuse',
      transfer_amount: Number.isInteger(amount) && amount >= 10,
      transfer_remark: fits(fields.transfer_remark, /^.{1,32}$/),
      transfer_scene_id: fields.transfer_scene_id === '1000',
      transfer_scene_report_infos:
        fields.transfer_scene_report_infos?.map(({ info_type: type }) => type).join() === '活动名称,奖励说明',
      user_name: sealed ? keys && amount >= 30 : amount < 200_000,
    });
    if (field) return this.invalid(field);
    const earlier = this.payoutNamed(number);
    if (!earlier && this.payoutFate === 'unfunded') return this.error(403, 'NOT_ENOUGH', '资金不足');
    const name = sealed && privateDecrypt(keys.privatePem, Buffer.from(sealed, 'base64')).toString();
    const payout = earlier ?? this.addPayout({ number, account, amount, name });
    const waiting = payout.status === 'waiting' && { package_info: `package-${payout.reference}` };
    return this.answer(200, { ...transferOf(payout), ...waiting });
  }

  queryTransfer(_fields, number) {
    const payout = this.payoutNamed(number);
    return payout ? this.answer(200, transferOf(payout)) : this.error(404, 'NOT_FOUND', '记录不存在');
  }

  newAccount() {
    return `o${randomHex(28)}`;
  }

  announcePayout(payout) {
    const content = { mch_id: this.merchant.mchid, ...transferOf(payout) };
    this.announce('payout', payout, (stamp) => this.notice('MCHTRANSFER.BILL.FINISHED', content, stamp));
  }

  offerBill({ bill_date: day, bill_type: type = 'ALL', tar_type: packing }) {
    const field = firstInvalid({ bill_date: fits(day, /^\d{4}-\d\d-\d\d$/), bill_type: type === 'ALL' });
    if (field) return this.invalid(field);
    const trades = this.paidOn(day);
    const refunds = this.refunds.filter(({ details }) => chinaTime(details.createdAt).startsWith(day));
    if (trades.length + refunds.length === 0) return this.error(400, 'NO_STATEMENT_EXIST', '账单文件不存在');
    const bill = wechatPayBill(this.merchant, trades, refunds, this.hasOlderBill);
    return this.answer(200, {
      hash_type: 'SHA1',
      hash_value: createHash('sha1').update(bill).digest('hex'),
      download_url: this.offerDownload(
        '/v3/billdownload/file',
        packing === 'GZIP' ? gzipSync(bill) : bill,
        5 * MINUTE,
      ),
    });
  }

  /** The file is not signed. Its hash, in the signed offer, vouches for it. */
  sendBill({ token }) {
    return this.download(token) ?? this.error(400, 'INVALID_REQUEST', '下载地址已失效');
  }

  linkOf(checkout) {
    const { url, qrCode, appParameters } = checkout;
    const id =
      appParameters?.prepayid ?? /\b(?:pr|prepay_id)=(\w+)/.exec(url ?? qrCode ?? appParameters.package)?.[1];
    const link = this.known(this.links.get(id), checkout);
    if (link.trade.channel === 'app') {
      const { appid, partnerid, timestamp, noncestr, sign } = appParameters;
      const isWellFormed =
        appid === link.trade.appid &&
        partnerid === this.merchant.mchid &&
        appParameters.package === 'Sign=WXPay';
      this.expectSigned(
        isWellFormed && this.merchantKeys.signed(lines(appid, timestamp, noncestr, id), sign),
      );
    } else if (appParameters) {
      const { appId, timeStamp, nonceStr, signType, paySign } = appParameters;
      const isWellFormed = appId === link.trade.appid && signType === 'RSA' && fits(timeStamp, /^\d{10}$/);
      this.expectSigned(
        isWellFormed &&
          this.merchantKeys.signed(lines(appId, timeStamp, nonceStr, appParameters.package), paySign),
      );
    }
    return link;
  }

  tradeOf(checkout) {
    return this.linkOf(checkout).trade;
  }

  newReference() {
    return `42${randomDigits(26)}`;
  }

  announcePayment(trade) {
    this.announce('payment', trade, (stamp) =>
      this.notice('TRANSACTION.SUCCESS', objects.transaction(trade, this.merchant), stamp),
    );
  }

  announceRefund(refund) {
    const status = objects.refundStatus(refund);
    const content = { mchid: this.merchant.mchid, ...objects.refund(refund), refund_status: status };
    this.announce('refund', refund.details.trade, (stamp) => this.notice(`REFUND.${status}`, content, stamp));
  }

  oddRequest(trade, flaw, stamp) {
    const merchant = flaw === 'other-merchant' ? { ...this.merchant, mchid: '1230000109' } : this.merchant;
    const content = objects.transaction(trade, merchant, flaw === 'other-currency' ? 'HKD' : 'CNY');
    const request = this.notice('TRANSACTION.SUCCESS', content, stamp);
    if (flaw === 'forged')
      request.headers['wechatpay-signature'] = `WECHATPAY/SIGNTEST/${this.keys.sign('').slice(19)}`;
    return request;
  }

  notice(type, content, { id, signedAt }) {
    return this.signed(JSON.stringify(objects.notification(id, type, content, this.apiV3Key)), signedAt);
  }

  signed(body, time) {
    const timestamp = String(seconds(time));
    const nonce = randomHex(32);
    const isByKey = this.signers[this.signatures++ % this.signers.length] === 'key';
    const headers = {
      'content-type': 'application/json',
      'wechatpay-nonce': nonce,
      'wechatpay-serial': isByKey ? this.keyId : this.certificateSerial,
      'wechatpay-signature': (isByKey ? this.keys : this.certificateKeys).sign(lines(timestamp, nonce, body)),
      'wechatpay-signature-type': 'WECHATPAY2-SHA256-RSA2048',
      'wechatpay-timestamp': timestamp,
    };
    return { headers, body };
  }

  answer(status, value) {
    return { status, ...this.signed(value ? JSON.stringify(value) : '', Date.now()) };
  }

  error(status, code, message) {
    return this.answer(status, { code, message });
  }

  invalid(field) {
    return this.error(400, 'PARAM_ERROR', `参数错误: ${field}`);
  }

  acknowledges(status) {
    return status === 200 || status === 204;
  }
}

module.exports = { WechatPayStandIn };
