import type { DateTime } from 'luxon';
import { type Diagnosis, present, refuse, type Result, type Settings } from '../../platform';
import { CHINA, inChina, requireYuan, titleFor, timeInChina, toFen, YUAN } from '../china';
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
  type RefundsAtProvider,
  type RefundState,
  type RefundTerms,
  type StartedCheckout,
  type StatementLine,
} from '../provider';
import { downloadAlipayBill } from './alipay-bill';
import { checkAlipay } from './alipay-check';
import { AlipayGateway, type Fields, stamp, TIME } from './alipay-gateway';
import { AlipayPayouts } from './alipay-payouts';

const LINK_LIFE_MS = 2 * 3_600_000;
/** Alipay refuses a checkout that expires in less than a minute. */
const SHORTEST_LIFE_MS = 90_000;
/** Alipay's clock may be behind ours, so a link may work for this long after its end. */
const CLOCK_MARGIN_MS = 60_000;
const MAX_TITLE_BYTES = 256;
/** Alipay forbids "special characters such as /, = and &". Emoji are taken to be among them. */
const NOT_IN_A_TITLE = /[/=&\p{Emoji_Presentation}\ufe0f]/u;
/** Far above any real notification's. A form is decoded and sorted before its signature can be checked. */
const MAX_NOTIFICATION_BYTES = 32_768;
const MAX_NOTIFICATION_FIELDS = 200;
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
  'ACQ.BUYER_NOT_EXIST',
  'ACQ.NOT_ALLOW_PARTIAL_REFUND',
  'ACQ.ONLINE_TRADE_VOUCHER_NOT_ALLOW_REFUND',
  'ACQ.REASON_TRADE_REFUND_FEE_ERR',
  'ACQ.REFUND_AMT_NOT_EQUAL_TOTAL',
  'ACQ.REFUND_FEE_ERROR',
  'ACQ.TRADE_HAS_CLOSE',
  'ACQ.TRADE_HAS_FINISHED',
  'ACQ.TRADE_NOT_ALLOW_REFUND',
  'ACQ.TRADE_STATUS_ERROR',
];

const endOf = ({ expiresAt, turnAt, createdAt }: CheckoutTerms) =>
  Math.max(expiresAt.getTime(), (turnAt ?? createdAt).getTime() + SHORTEST_LIFE_MS);

export class AlipayProvider implements Provider {
  readonly name = 'alipay';
  readonly channels = {
    page: { lifeMs: LINK_LIFE_MS, needsNoCall: true },
    wap: { lifeMs: LINK_LIFE_MS, needsNoCall: true },
    qr: { lifeMs: LINK_LIFE_MS },
    app: { lifeMs: LINK_LIFE_MS, needsNoCall: true },
  };
  readonly rate: number;
  readonly acknowledgement = 'success';
  readonly statements = { zone: CHINA, read: (day: DateTime) => this.linesOf(day) };
  readonly payouts: AlipayPayouts;
  private readonly gateway: AlipayGateway;

  constructor(
    private readonly settings: Settings,
    pace: Pace,
  ) {
    requireYuan(settings, 'Alipay');
    this.gateway = new AlipayGateway(settings, pace);
    this.payouts = new AlipayPayouts(this.gateway);
    this.rate = settings.alipayRate;
  }

  async start(checkout: CheckoutTerms, { baseUrl, returnUrl }: BuyerContext): Promise<Result<Handout>> {
    const order = {
      out_trade_no: checkout.id,
      total_amount: YUAN.toMajorUnits(checkout.amount),
      subject: titleFor(checkout.title, NOT_IN_A_TITLE, MAX_TITLE_BYTES),
      time_expire: inChina(endOf(checkout)).toFormat(TIME),
    };
    const notifying = { notify_url: notifyUrlOf(baseUrl, this) };
    const [method, product] = PAGES[checkout.channel] ?? [];
    if (method) {
      const bizContent = { ...order, product_code: product };
      const parameters = { ...stamp(), ...notifying, return_url: returnUrl, bizContent };
      return { url: this.gateway.sdk.pageExecute(method, 'GET', parameters) };
    }
    if (checkout.channel === 'app') {
      const parameters = {
        ...stamp(),
        ...notifying,
        bizContent: { ...order, product_code: 'QUICK_MSECURITY_PAY' },
      };
      return {
        appParameters: { orderString: this.gateway.sdk.sdkExecute('alipay.trade.app.pay', parameters) },
      };
    }
    const answer = await this.gateway.call(
      'trade.precreate',
      { ...order, product_code: 'QR_CODE_OFFLINE' },
      START_REFUSALS,
      notifying,
    );
    if (answer.sub_code) return refuse('provider_refused', `Alipay said ${answer.sub_code}.`);
    return { qrCode: answer.qr_code };
  }

  verify(body: Buffer): Result<Notice> {
    if (body.length > MAX_NOTIFICATION_BYTES || body.toString().split('&').length > MAX_NOTIFICATION_FIELDS)
      return badNotification('It is too long.');
    const fields: Fields = Object.fromEntries(new URLSearchParams(body.toString()));
    if (fields.sign_type !== 'RSA2' || !this.gateway.sdk.checkNotifySignV2(fields))
      return badNotification('The signature is wrong.');
    if (fields.app_id !== this.settings.alipayAppId || fields.seller_id !== this.settings.alipaySellerId)
      return badNotification('It is for another merchant.');
    // After a partial refund Alipay sends TRADE_SUCCESS again, with the time of the refund.
    // A refund that was made with no number of its own has the trade's.
    if (fields.gmt_refund)
      return isOwnNumber(fields.out_biz_no) && fields.out_biz_no !== fields.out_trade_no
        ? { refundNumber: fields.out_biz_no }
        : {
            refundedReference: fields.trade_no ?? '',
            outsideNumber: fields.out_biz_no ?? fields.out_trade_no,
          };
    if (!PAID.includes(fields.trade_status ?? '') || !isOwnNumber(fields.out_trade_no)) return undefined;
    return (fields.trans_currency ?? YUAN.code) === YUAN.code
      ? { charge: chargeOf(fields, fields.gmt_payment) }
      : badNotification('It is in another currency.');
  }

  /** Alipay has no record of a trade until the buyer opens the link. Until then it cannot be closed, only expire. */
  async query(checkout: StartedCheckout): Promise<CheckoutState> {
    const isOver = Date.now() > endOf(checkout) + CLOCK_MARGIN_MS;
    const trade = await this.gateway.call('trade.query', { out_trade_no: checkout.id }, [NO_TRADE]);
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
    const answer = await this.gateway.call('trade.close', { out_trade_no: checkout.id }, refusals);
    return answer.sub_code ? this.query(checkout) : 'closed';
  }

  /** Alipay reports only refunds that have succeeded. Any other is requested again, under the same number. */
  async findRefund({ number, payment }: RefundTerms): Promise<RefundState | undefined> {
    return (await this.paidBackUnder(number, payment)) > 0
      ? { status: 'completed', reference: number }
      : undefined;
  }

  async refund(refund: RefundTerms): Promise<RefundState> {
    const { number: reference, amount, payment } = refund;
    const terms = {
      trade_no: payment.reference,
      out_request_no: reference,
      refund_amount: YUAN.toMajorUnits(amount),
    };
    const { sub_code: reason, fund_change } = await this.gateway.call('trade.refund', terms, REFUND_REFUSALS);
    if (fund_change === 'Y') return { status: 'completed', reference };
    // This request may have moved no money because an earlier one with the same number already did.
    return (
      (await this.findRefund(refund)) ?? (reason ? { status: 'refused', reason } : { status: 'processing' })
    );
  }

  /** Alipay lists no refunds. A trade says only whether it was refunded in full, by being closed. */
  async refundsOf(payment: PaymentTerms, outsideNumber?: string): Promise<RefundsAtProvider> {
    if (outsideNumber === undefined) {
      const trade = await this.gateway.call('trade.query', { trade_no: payment.reference });
      return { outside: [], refundedAtLeast: trade.trade_status === 'TRADE_CLOSED' ? payment.amount : 0 };
    }
    const amount = await this.paidBackUnder(outsideNumber, payment);
    return {
      outside: amount > 0 ? [{ number: outsideNumber, amount, status: 'completed' }] : [],
      refundedAtLeast: amount,
    };
  }

  check(): Promise<Diagnosis[]> {
    return checkAlipay(
      this.gateway.call('trade.query', { out_trade_no: 'qiang_doctor' }, [NO_TRADE]),
      this.settings,
    );
  }

  private async paidBackUnder(number: string, { reference }: PaymentTerms): Promise<number> {
    const found = await this.gateway.call('trade.fastpay.refund.query', {
      trade_no: reference,
      out_request_no: number,
    });
    return found.refund_status === 'REFUND_SUCCESS' ? toFen(found.refund_amount) : 0;
  }

  private async *linesOf(day: DateTime): AsyncIterable<StatementLine> {
    const terms = { bill_type: 'trade', bill_date: day.toISODate() };
    const bill = await this.gateway.call('data.dataservice.bill.downloadurl.query', terms, NO_BILL);
    if (bill.bill_download_url) yield* await downloadAlipayBill(bill.bill_download_url);
  }
}

function chargeOf(trade: Fields, time: string | undefined): Charge {
  return {
    checkoutId: present(trade.out_trade_no),
    reference: present(trade.trade_no),
    amount: toFen(trade.total_amount),
    paidAt: time ? timeInChina(time) : new Date(),
  };
}
