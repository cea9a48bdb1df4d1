import type { DateTime } from 'luxon';
import type { IncomingHttpHeaders } from 'node:http';
import { Formatter } from 'wechatpay-axios-plugin';
import { refuse, type Result, type Settings } from '../../platform';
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
import { expecting, WechatPayApi, WechatPayError } from './wechatpay-api';

const LINK_LIFE_MS = 2 * 3_600_000;
/** Some of WeChat Pay's documents limit a title to 127 bytes, and a Chinese character takes three. */
const MAX_TITLE_LENGTH = 42;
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
  status: string;
}

export class WechatPayProvider implements Provider {
  readonly name = 'wechatpay';
  readonly channels = {
    native: { lifeMs: LINK_LIFE_MS },
    jsapi: { lifeMs: LINK_LIFE_MS, needsOpenId: true },
    h5: { lifeMs: 5 * 60_000 },
  };
  readonly acknowledgement = '';
  readonly statements = { zone: CHINA, read: (day: DateTime) => this.linesOf(day) };
  private readonly api: WechatPayApi;

  constructor(settings: Settings) {
    requireYuan(settings, 'WeChat Pay');
    this.api = new WechatPayApi(settings);
  }

  async start(checkout: CheckoutTerms, buyer: BuyerContext): Promise<Result<Handout>> {
    const { baseUrl, returnUrl, address } = buyer;
    const { id, channel, amount, title, openId, expiresAt } = checkout;
    const answer = await this.api
      .post<Record<'code_url' | 'h5_url' | 'prepay_id', string>>(`v3/pay/transactions/${channel}`, {
        ...this.api.merchant,
        out_trade_no: id,
        description: plainTitle(title, MAX_TITLE_LENGTH),
        amount: { total: amount, currency: YUAN.code },
        time_expire: inChina(expiresAt).toFormat("yyyy-MM-dd'T'HH:mm:ssZZ"),
        notify_url: notifyUrlOf(baseUrl, this),
        ...(channel === 'jsapi' && { payer: { openid: openId } }),
        ...(channel === 'h5' && { scene_info: { payer_client_ip: address, h5_info: { type: 'Wap' } } }),
      })
      .catch(expecting(...START_REFUSALS));
    if (typeof answer === 'string') return refuse('provider_refused', `WeChat Pay said ${answer}.`);
    if (channel === 'native') return { qrCode: answer.code_url };
    if (channel === 'h5') return { url: `${answer.h5_url}&redirect_url=${encodeURIComponent(returnUrl)}` };
    return { appParameters: this.api.appParametersFor(answer.prepay_id) };
  }

  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice> {
    const opened = this.api.open<Transaction & WechatRefund>(body, headers);
    if (!opened)
      return badNotification('The signature is wrong or too old, or the content cannot be decrypted.');
    const { type, content } = opened;
    const { appid, mchid } = this.api.merchant;
    if (content.mchid !== mchid) return badNotification('It is for another merchant.');
    if (type.startsWith('REFUND.'))
      return isOwnNumber(content.out_refund_no) ? { refundNumber: content.out_refund_no } : undefined;
    if (content.trade_state !== 'SUCCESS' || !isOwnNumber(content.out_trade_no)) return undefined;
    if (content.appid !== appid) return badNotification('It is for another app.');
    return content.amount.currency === YUAN.code
      ? { charge: chargeOf(content) }
      : badNotification('It is in another currency.');
  }

  async query({ id }: StartedCheckout): Promise<CheckoutState> {
    const order = await this.api.get<Transaction>(ORDER, { mchid: this.api.merchant.mchid }, id);
    if (['SUCCESS', 'REFUND'].includes(order.trade_state)) return chargeOf(order);
    return ['CLOSED', 'REVOKED'].includes(order.trade_state) ? 'closed' : 'open';
  }

  close(checkout: StartedCheckout): Promise<CheckoutState> {
    return this.api.post(`${ORDER}/close`, { mchid: this.api.merchant.mchid }, checkout.id).then(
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
    const found = await this.api
      .get<WechatRefund>(`${REFUNDS}/{number}`, {}, number)
      .catch(expecting('RESOURCE_NOT_EXISTS'));
    return typeof found === 'string' ? undefined : stateOf(found);
  }

  /** It sets no notification URL. A refund starts as `PROCESSING`, and Qiang polls it until it ends anyway. */
  async refund({ number, amount, payment }: RefundTerms): Promise<RefundState> {
    const answer = await this.api
      .post<WechatRefund>(REFUNDS, {
        transaction_id: payment.reference,
        out_refund_no: number,
        amount: { refund: amount, total: payment.amount, currency: YUAN.code },
      })
      .catch(expecting(...REFUND_REFUSALS));
    if (typeof answer !== 'string') return stateOf(answer);
    // Another worker's request under this number may be why this one was refused.
    return (await this.findRefund({ number, amount, payment })) ?? { status: 'refused', reason: answer };
  }

  private async *linesOf(day: DateTime): AsyncIterable<StatementLine> {
    const offer = await this.api
      .get<{ download_url: string; hash_value: string }>('v3/bill/tradebill', {
        bill_date: day.toISODate(),
        bill_type: 'ALL',
      })
      .catch(expecting('NO_STATEMENT_EXIST'));
    if (typeof offer === 'string') return;
    const [header = '', ...rows] = (await this.api.download(offer.download_url, offer.hash_value))
      .toString()
      .trim()
      .split(/\r?\n/);
    const columns = header.split(',');
    // The last two lines are totals. The other amounts in a row are less any coupon.
    for (const row of rows.slice(0, -2)) {
      const cells = Formatter.castCsvLine(row, columns) as Partial<Record<string, string>>;
      const line = (kind: StatementLine['kind'], numberColumn: string, amountColumn: string) => ({
        kind,
        number: cells[numberColumn] ?? '',
        paymentReference: cells['微信订单号'] ?? '',
        amount: toFen(cells[amountColumn]),
      });
      if (cells['交易状态'] === 'SUCCESS') yield line('payment', '商户订单号', '订单金额');
      else if (hasMoved(cells['退款状态'], cells['商户退款单号']))
        yield line('refund', '商户退款单号', '申请退款金额');
    }
  }
}

/**
 * Whether a refund in the bill counts as paid out. The bill has the status of that night, which may be `PROCESSING`.
 * Our own refunds in that state are left out here, because the statement check asks about each of them.
 */
const hasMoved = (status?: string, number?: string) =>
  status === 'SUCCESS' || (status === 'PROCESSING' && !isOwnNumber(number));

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
