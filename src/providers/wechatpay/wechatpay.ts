import type { DateTime } from 'luxon';
import type { IncomingHttpHeaders } from 'node:http';
import { type Diagnosis, present, refuse, type Result, type Settings } from '../../platform';
import { CHINA, inChina, requireYuan, titleFor, YUAN } from '../china';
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
  type Pace,
  type PaymentTerms,
  type Provider,
  ProviderBusy,
  ProviderError,
  type RefundsAtProvider,
  type RefundState,
  type RefundTerms,
  type StartedCheckout,
  type StatementLine,
  TooManyCalls,
} from '../provider';
import { expecting, WechatPayApi, WechatPayError } from './wechatpay-api';
import { linesOfWechatPayBill } from './wechatpay-bill';
import { checkWechatPay } from './wechatpay-check';
import { WechatPayPayouts } from './wechatpay-payouts';

const LINK_LIFE_MS = 2 * 3_600_000;
/** Some of WeChat Pay's documents count a title in bytes, and others in characters. */
const MAX_TITLE_BYTES = 127;
/** WeChat Pay takes no character that needs four bytes, as most emoji do. */
const NOT_IN_A_TITLE = /[\u{10000}-\u{10ffff}]/u;
const ORDER = 'v3/pay/transactions/out-trade-no/{number}';
const REFUNDS = 'v3/refund/domestic/refunds';
const START_REFUSALS = [
  'PARAM_ERROR',
  'INVALID_REQUEST',
  'NO_AUTH',
  'APPID_MCHID_NOT_MATCH',
  'OPENID_MISMATCH',
  'OUT_TRADE_NO_USED',
  'ORDER_CLOSED',
  'RULE_LIMIT',
];
/** The codes that refuse a refund. After any other, such as `NOT_ENOUGH`, it is tried again. */
const REFUND_REFUSALS = ['PARAM_ERROR', 'INVALID_REQUEST', 'USER_ACCOUNT_ABNORMAL', 'RESOURCE_NOT_EXISTS'];

interface Transaction {
  appid: string;
  mchid: string;
  out_trade_no: string;
  trade_state: string;
  transaction_id: string;
  success_time: string;
  /** `total` is the order's. A coupon lowers only what the payer gave. */
  amount: { total: number; currency: string };
}

interface WechatRefund {
  out_refund_no: string;
  refund_id: string;
  transaction_id: string;
  status: string;
  amount: { refund: number };
}

interface TransferNews {
  mch_id?: string;
  out_bill_no: string;
}

export class WechatPayProvider implements Provider {
  readonly name = 'wechatpay';
  readonly channels = {
    native: { lifeMs: LINK_LIFE_MS },
    jsapi: { lifeMs: LINK_LIFE_MS, needsOpenId: true },
    h5: { lifeMs: 5 * 60_000 },
    app: { lifeMs: LINK_LIFE_MS },
    miniprogram: { lifeMs: LINK_LIFE_MS, needsOpenId: true },
  };
  readonly rate: number;
  /** WeChat Pay takes only six failing refund calls a second, and any call may fail. */
  readonly refundLimit = { rate: 6, apartMs: 60_000 };
  readonly acknowledgement = '';
  readonly statements = { zone: CHINA, read: (day: DateTime) => this.linesOf(day) };
  readonly payouts: WechatPayPayouts;
  private readonly api: WechatPayApi;

  constructor(
    private readonly settings: Settings,
    pace: Pace,
  ) {
    requireYuan(settings, 'WeChat Pay');
    this.api = new WechatPayApi(settings, pace);
    this.payouts = new WechatPayPayouts(this.api, settings);
    this.rate = settings.wechatpayRate;
  }

  async start(checkout: CheckoutTerms, buyer: BuyerContext): Promise<Result<Handout>> {
    const { baseUrl, returnUrl, address } = buyer;
    const { id, channel, amount, title, openId, expiresAt } = checkout;
    const [appid, product] = [this.appIdFor(channel), channel === 'miniprogram' ? 'jsapi' : channel];
    const answer = await this.api
      .post<Record<'code_url' | 'h5_url' | 'prepay_id', string>>(`v3/pay/transactions/${product}`, {
        appid,
        mchid: this.api.mchid,
        out_trade_no: id,
        description: titleFor(title, NOT_IN_A_TITLE, MAX_TITLE_BYTES),
        amount: { total: amount, currency: YUAN.code },
        time_expire: inChina(expiresAt).toFormat("yyyy-MM-dd'T'HH:mm:ssZZ"),
        notify_url: notifyUrlOf(baseUrl, this),
        ...(product === 'jsapi' && { payer: { openid: openId } }),
        ...(channel === 'h5' && { scene_info: { payer_client_ip: address, h5_info: { type: 'Wap' } } }),
      })
      .catch(expecting(...START_REFUSALS));
    // An earlier try got through, with the end that the checkout had then. The next one has a new number.
    if (answer === 'OUT_TRADE_NO_USED') return refuse('try_again');
    if (typeof answer === 'string') return refuse('provider_refused', `WeChat Pay said ${answer}.`);
    if (channel === 'native') return { qrCode: answer.code_url };
    if (channel === 'h5') return { url: `${answer.h5_url}&redirect_url=${encodeURIComponent(returnUrl)}` };
    if (channel === 'app') return { appParameters: this.api.appParametersFor(appid, answer.prepay_id) };
    return { appParameters: this.api.webParametersFor(appid, answer.prepay_id) };
  }

  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice> {
    if (!this.api.knowsKey(headers))
      return badNotification('Wechatpay-Serial names a key that is not among the settings.');
    const opened = this.api.open<Transaction & WechatRefund & TransferNews>(body, headers);
    if (!opened)
      return badNotification('The signature is wrong or too old, or the content cannot be decrypted.');
    const { type, content } = opened;
    if ((content.mch_id ?? content.mchid) !== this.api.mchid)
      return badNotification('It is for another merchant.');
    if (type.startsWith('MCHTRANSFER.'))
      return isOwnNumber(content.out_bill_no) ? { payoutNumber: content.out_bill_no } : undefined;
    if (type.startsWith('REFUND.'))
      return isOwnNumber(content.out_refund_no)
        ? { refundNumber: content.out_refund_no }
        : { refundedReference: content.transaction_id, outsideNumber: content.out_refund_no };
    if (content.trade_state !== 'SUCCESS' || !isOwnNumber(content.out_trade_no)) return undefined;
    if (!Object.keys(this.channels).some((channel) => this.appIdFor(channel) === content.appid))
      return badNotification('It is for another app.');
    return content.amount.currency === YUAN.code
      ? { charge: chargeOf(content) }
      : badNotification('It is in another currency.');
  }

  async query({ id }: StartedCheckout): Promise<CheckoutState> {
    const order = await this.orderOf(id);
    if (['SUCCESS', 'REFUND'].includes(order.trade_state)) return chargeOf(order);
    return ['CLOSED', 'REVOKED'].includes(order.trade_state) ? 'closed' : 'open';
  }

  close(checkout: StartedCheckout): Promise<CheckoutState> {
    return this.api.post(`${ORDER}/close`, { mchid: this.api.mchid }, checkout.id).then(
      () => 'closed',
      // WeChat Pay documents two spellings of the code for "already paid", so after any refusal we query the order.
      async (error: unknown) => {
        const state = error instanceof WechatPayError ? await this.query(checkout) : 'open';
        if (state === 'open') throw error;
        return state;
      },
    );
  }

  async findRefund({ number }: RefundTerms): Promise<RefundState | undefined> {
    const found = await this.refundNamed(number);
    return found && stateOf(found);
  }

  /** It sets no notification URL. A refund starts as `PROCESSING`, and Qiang polls it until it ends anyway. */
  async refund({ number, amount, payment }: RefundTerms): Promise<RefundState> {
    const answer = await this.api
      .post<WechatRefund>(REFUNDS, {
        transaction_id: payment.reference,
        out_refund_no: number,
        amount: { refund: amount, total: payment.amount, currency: YUAN.code },
      })
      .catch(expecting(...REFUND_REFUSALS))
      .catch((error: unknown) => {
        // This is the limit on one payment's refunds, so buyers need not be slowed down.
        throw error instanceof TooManyCalls
          ? new ProviderBusy(error.message, this.refundLimit.apartMs)
          : error;
      });
    if (typeof answer !== 'string') return stateOf(answer);
    // Another worker's request under this number may be why this one was refused.
    return (await this.findRefund({ number, amount, payment })) ?? { status: 'refused', reason: answer };
  }

  /** WeChat Pay lists no refunds. An order says only that it has one. */
  async refundsOf(payment: PaymentTerms, outsideNumber?: string): Promise<RefundsAtProvider> {
    if (outsideNumber === undefined) {
      const order = await this.orderOf(present(payment.checkoutId));
      return { outside: [], refundedAtLeast: order.trade_state === 'REFUND' ? 1 : 0, isUnconfirmed: true };
    }
    const found = await this.refundNamed(outsideNumber);
    if (found?.transaction_id !== payment.reference || found.status !== 'SUCCESS')
      return { outside: [], refundedAtLeast: 0 };
    const { refund: amount } = found.amount;
    return { outside: [{ number: outsideNumber, amount, status: 'completed' }], refundedAtLeast: amount };
  }

  check(): Promise<Diagnosis[]> {
    return checkWechatPay(this.api);
  }

  /** A mobile app and a mini program each have an id of their own. */
  private appIdFor(channel: string): string {
    const {
      wechatpayAppId,
      wechatpayMobileAppId: app,
      wechatpayMiniprogramAppId: miniprogram,
    } = this.settings;
    return { app, miniprogram }[channel] ?? present(wechatpayAppId);
  }

  private orderOf(id: string): Promise<Transaction> {
    return this.api.get(ORDER, { mchid: this.api.mchid }, id);
  }

  private async refundNamed(number: string): Promise<WechatRefund | undefined> {
    const found = await this.api
      .get<WechatRefund>(`${REFUNDS}/{number}`, {}, encodeURIComponent(number))
      .catch(expecting('RESOURCE_NOT_EXISTS'));
    return typeof found === 'string' ? undefined : found;
  }

  private async *linesOf(day: DateTime): AsyncIterable<StatementLine> {
    const offer = await this.api
      .get<{ download_url: string; hash_value: string }>('v3/bill/tradebill', {
        bill_date: day.toISODate(),
        bill_type: 'ALL',
      })
      .catch(expecting('NO_STATEMENT_EXIST'));
    if (typeof offer !== 'string')
      yield* linesOfWechatPayBill(await this.api.download(offer.download_url, offer.hash_value));
  }
}

function chargeOf(transaction: Transaction): Charge {
  const { out_trade_no: checkoutId, transaction_id: reference, amount, success_time: time } = transaction;
  return { checkoutId, reference, amount: amount.total, paidAt: new Date(time) };
}

function stateOf({ refund_id: reference, status }: WechatRefund): RefundState {
  if (status === 'SUCCESS') return { status: 'completed', reference };
  if (status === 'CLOSED') return { status: 'failed', reference, reason: status };
  // The money has left the merchant, so another attempt would pay twice.
  if (status === 'ABNORMAL') throw new ProviderError('ABNORMAL: settle this refund on the merchant platform');
  return { status: 'processing' };
}
