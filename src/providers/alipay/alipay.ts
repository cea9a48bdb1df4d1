import { AlipaySdk } from 'alipay-sdk';
import type { DateTime } from 'luxon';
import type { KeyObject } from 'node:crypto';
import { present, refuse, type Result, type Settings } from '../../platform';
import { CHINA, inChina, plainTitle, requireYuan, toFen, YUAN } from '../china';
import { isOwnNumber } from '../numbers';
import {
  badNotification,
  type BuyerContext,
  type Charge,
  type CheckoutState,
  type CheckoutTerms,
  type Handout,
  type Notice,
  notifyUrlOf,
  type Provider,
  ProviderError,
  type RefundState,
  type RefundTerms,
  type StartedCheckout,
  type StatementLine,
} from '../provider';
import { downloadAlipayBill } from './alipay-bill';

const TIME = 'yyyy-MM-dd HH:mm:ss';
const LINK_LIFE_MS = 2 * 3_600_000;
/** Alipay refuses a checkout that expires in less than a minute. */
const SHORTEST_LIFE_MS = 90_000;
/** Alipay's clock may be behind ours, so a link may work for this long after its end. */
const CLOCK_MARGIN_MS = 60_000;
const MAX_TITLE_LENGTH = 80;
/** Far above any real notification's. A form is decoded and sorted before its signature can be checked. */
const MAX_NOTIFICATION_BYTES = 32_768;
const MAX_NOTIFICATION_FIELDS = 200;
const SUCCESS = '10000';
const NO_TRADE = 'ACQ.TRADE_NOT_EXIST';
const NO_BILL = ['isp.bill_not_exist', 'BILL_NOT_EXIST', 'NO_BILL_DATA'];
const PAID = ['TRADE_SUCCESS', 'TRADE_FINISHED'];
const PAGES: Partial<Record<string, [method: string, product: string]>> = {
  page: ['alipay.trade.page.pay', 'FAST_INSTANT_TRADE_PAY'],
  wap: ['alipay.trade.wap.pay', 'QUICK_WAP_WAY'],
};
const START_REFUSALS = [
  'ACQ.INVALID_PARAMETER',
  'ACQ.ACCESS_FORBIDDEN',
  'ACQ.TOTAL_FEE_EXCEED',
  'ACQ.EXIST_FORBIDDEN_WORD',
];
/** The codes that refuse a refund. After any other, such as `ACQ.SELLER_BALANCE_NOT_ENOUGH`, it is tried again. */
const REFUND_REFUSALS = [
  'ACQ.REASON_TRADE_REFUND_FEE_ERR',
  'ACQ.REFUND_AMT_NOT_EQUAL_TOTAL',
  'ACQ.TRADE_HAS_FINISHED',
  'ACQ.TRADE_NOT_ALLOW_REFUND',
  'ACQ.TRADE_STATUS_ERROR',
];

type Fields = Partial<Record<string, string>>;

const endOf = ({ expiresAt, createdAt }: CheckoutTerms) =>
  Math.max(expiresAt.getTime(), createdAt.getTime() + SHORTEST_LIFE_MS);
const pemOf = (key: KeyObject) =>
  String(key.export({ format: 'pem', type: key.type === 'private' ? 'pkcs8' : 'spki' })).trim();

/** Alipay's gateway, with a public key rather than certificates. */
export class AlipayProvider implements Provider {
  readonly name = 'alipay';
  readonly channels = {
    page: { lifeMs: LINK_LIFE_MS },
    wap: { lifeMs: LINK_LIFE_MS },
    qr: { lifeMs: LINK_LIFE_MS },
  };
  readonly acknowledgement = 'success';
  readonly statements = { zone: CHINA, read: (day: DateTime) => this.linesOf(day) };
  private readonly sdk: AlipaySdk;

  constructor(private readonly settings: Settings) {
    requireYuan(settings, 'Alipay');
    const keys = {
      privateKey: present(settings.alipayPrivateKey),
      alipayPublicKey: present(settings.alipayPublicKey),
    };
    this.sdk = new AlipaySdk({
      appId: present(settings.alipayAppId),
      privateKey: pemOf(keys.privateKey),
      alipayPublicKey: pemOf(keys.alipayPublicKey),
      keyType: 'PKCS8',
      gateway: settings.alipayApiUrl,
      timeout: settings.providerTimeoutSeconds * 1_000,
      camelcase: false,
    });
    // The SDK hands these to node:crypto, which would parse their text again for every signature.
    Object.assign(this.sdk.config, keys);
  }

  async start(checkout: CheckoutTerms, { baseUrl, returnUrl }: BuyerContext): Promise<Result<Handout>> {
    const order = {
      out_trade_no: checkout.id,
      total_amount: YUAN.toMajorUnits(checkout.amount),
      subject: plainTitle(checkout.title, MAX_TITLE_LENGTH),
      time_expire: inChina(endOf(checkout)).toFormat(TIME),
    };
    const notifying = { notify_url: notifyUrlOf(baseUrl, this) };
    const [method, product] = PAGES[checkout.channel] ?? [];
    if (method) {
      const bizContent = { ...order, product_code: product };
      const parameters = { ...stamp(), ...notifying, return_url: returnUrl, bizContent };
      return { url: this.sdk.pageExecute(method, 'GET', parameters) };
    }
    const answer = await this.call('trade.precreate', order, START_REFUSALS, notifying);
    if (answer.sub_code) return refuse('provider_refused', `Alipay said ${answer.sub_code}.`);
    return { qrCode: answer.qr_code };
  }

  verify(body: Buffer): Result<Notice> {
    if (body.length > MAX_NOTIFICATION_BYTES || body.toString().split('&').length > MAX_NOTIFICATION_FIELDS)
      return badNotification('It is too long.');
    const fields: Fields = Object.fromEntries(new URLSearchParams(body.toString()));
    if (fields.sign_type !== 'RSA2' || !this.sdk.checkNotifySignV2(fields))
      return badNotification('The signature is wrong.');
    if (fields.app_id !== this.settings.alipayAppId || fields.seller_id !== this.settings.alipaySellerId)
      return badNotification('It is for another merchant.');
    // After a partial refund Alipay sends TRADE_SUCCESS again, with the time of the refund.
    if (fields.gmt_refund)
      return isOwnNumber(fields.out_biz_no) ? { refundNumber: fields.out_biz_no } : undefined;
    if (!PAID.includes(fields.trade_status ?? '') || !isOwnNumber(fields.out_trade_no)) return undefined;
    return (fields.trans_currency ?? YUAN.code) === YUAN.code
      ? { charge: chargeOf(fields, fields.gmt_payment) }
      : badNotification('It is in another currency.');
  }

  /** Alipay has no record of a trade until the buyer opens the link. Until then it cannot be closed, only expire. */
  async query(checkout: StartedCheckout): Promise<CheckoutState> {
    const isOver = Date.now() > endOf(checkout) + CLOCK_MARGIN_MS;
    const trade = await this.call('trade.query', { out_trade_no: checkout.id }, [NO_TRADE]);
    if (trade.sub_code) return isOver ? 'closed' : 'open';
    // A trade that was refunded in full reads as closed, but keeps the time of its payment.
    const wasPaid = trade.trade_status === 'TRADE_CLOSED' && trade.send_pay_date;
    if (PAID.includes(trade.trade_status ?? '') || wasPaid) return chargeOf(trade, trade.send_pay_date);
    return trade.trade_status === 'TRADE_CLOSED' ? 'closed' : 'open';
  }

  async close(checkout: StartedCheckout): Promise<CheckoutState> {
    const refusals = [
      NO_TRADE,
      'ACQ.TRADE_STATUS_ERROR',
      'ACQ.REASON_TRADE_STATUS_INVALID',
      'ACQ.REASON_ILLEGAL_STATUS',
    ];
    const answer = await this.call('trade.close', { out_trade_no: checkout.id }, refusals);
    return answer.sub_code ? this.query(checkout) : 'closed';
  }

  /** Alipay reports only refunds that have succeeded. Any other is requested again, under the same number. */
  async findRefund({ number, payment }: RefundTerms): Promise<RefundState | undefined> {
    const found = await this.call('trade.fastpay.refund.query', {
      trade_no: payment.reference,
      out_request_no: number,
    });
    return found.refund_status === 'REFUND_SUCCESS' ? { status: 'completed', reference: number } : undefined;
  }

  async refund(refund: RefundTerms): Promise<RefundState> {
    const { number: reference, amount, payment } = refund;
    const terms = {
      trade_no: payment.reference,
      out_request_no: reference,
      refund_amount: YUAN.toMajorUnits(amount),
    };
    const { sub_code: reason, fund_change } = await this.call('trade.refund', terms, REFUND_REFUSALS);
    if (fund_change === 'Y') return { status: 'completed', reference };
    // This request may have moved no money because an earlier one with the same number already did.
    return (
      (await this.findRefund(refund)) ?? (reason ? { status: 'refused', reason } : { status: 'processing' })
    );
  }

  private async *linesOf(day: DateTime): AsyncIterable<StatementLine> {
    const terms = { bill_type: 'trade', bill_date: day.toISODate() };
    const bill = await this.call('data.dataservice.bill.downloadurl.query', terms, NO_BILL);
    if (bill.bill_download_url) yield* await downloadAlipayBill(bill.bill_download_url);
  }

  /** Returns a success, or an answer whose `sub_code` is one of `refusals`. Any other answer is thrown. */
  private async call(
    method: string,
    bizContent: object,
    refusals: string[] = [],
    more = {},
  ): Promise<Fields> {
    const parameters = { ...stamp(), ...more, bizContent };
    const answer = (await this.sdk.exec(`alipay.${method}`, parameters, { validateSign: true })) as Fields;
    if (answer.code === SUCCESS || refusals.includes(answer.sub_code ?? '')) return answer;
    throw new ProviderError(answer.sub_code ?? `code ${answer.code}`);
  }
}

/** The SDK would give the time in the process's own zone. */
const stamp = () => ({ timestamp: inChina(Date.now()).toFormat(TIME) });

function chargeOf(trade: Fields, time: string | undefined): Charge {
  return {
    checkoutId: present(trade.out_trade_no),
    reference: present(trade.trade_no),
    amount: toFen(trade.total_amount),
    paidAt: time ? new Date(`${time.replace(' ', 'T')}+08:00`) : new Date(),
  };
}
