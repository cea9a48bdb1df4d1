import { present, type Settings } from '../../platform';
import { CASH_PROMOTION } from '../china';
import type { PayoutMethod, PayoutState, PayoutTerms } from '../payout-method';
import { notifyUrlOf } from '../provider';
import { expecting, type WechatPayApi } from './wechatpay-api';

const BILLS = 'v3/fund-app/mch-transfer/transfer-bills';
/** A name is not allowed below the first amount, and is needed from the second. */
const NAME = { allowedFrom: 30, neededFrom: 200_000 };
const REFUSALS = ['PARAM_ERROR', 'INVALID_REQUEST'];
const FOR_THE_MERCHANT = ['NOT_ENOUGH', 'NO_AUTH'];

interface Bill {
  transfer_bill_no: string;
  state: string;
  transfer_amount?: number;
  fail_reason?: string;
  /** Only the answer to a request for the transfer has it. */
  package_info?: string;
}

/** The merchant transfer (商家转账). The user must confirm it in WeChat within a day, or WeChat Pay closes it. */
export class WechatPayPayouts implements PayoutMethod {
  readonly minimumAmount = 10;
  readonly account = { pattern: /^[\w-]{1,64}$/, mustBe: "the user's openid under WECHATPAY_APP_ID" };

  constructor(
    private readonly api: WechatPayApi,
    private readonly settings: Settings,
  ) {}

  needsName(_account: string, amount: number): boolean {
    return amount >= NAME.neededFrom;
  }

  async find({ number }: PayoutTerms): Promise<PayoutState | undefined> {
    const bill = await this.api
      .get<Bill>(`${BILLS}/out-bill-no/{number}`, {}, number)
      .catch(expecting('NOT_FOUND'));
    return typeof bill === 'string' ? undefined : this.stateOf(bill);
  }

  async send({ number, amount, account, name }: PayoutTerms): Promise<PayoutState> {
    const bill = await this.api
      .post<Bill>(BILLS, {
        appid: this.settings.wechatpayAppId,
        out_bill_no: number,
        openid: account,
        ...(name && amount >= NAME.allowedFrom && { user_name: this.api.encrypt(name) }),
        transfer_amount: amount,
        transfer_remark: CASH_PROMOTION.title,
        transfer_scene_id: CASH_PROMOTION.wechatId,
        transfer_scene_report_infos: CASH_PROMOTION.report,
        notify_url: notifyUrlOf(present(this.settings.publicUrl), { name: 'wechatpay' }),
      })
      .catch(expecting(...REFUSALS, ...FOR_THE_MERCHANT));
    if (typeof bill !== 'string') return this.stateOf(bill);
    return { status: REFUSALS.includes(bill) ? 'refused' : 'postponed', reason: bill };
  }

  private stateOf({ state, package_info: given, ...bill }: Bill): PayoutState {
    if (state === 'SUCCESS')
      return { status: 'completed', reference: bill.transfer_bill_no, amount: bill.transfer_amount };
    if (state === 'FAIL' || state === 'CANCELLED')
      return { status: 'failed', reason: bill.fail_reason ?? state };
    // In TRANSFERING the user has tried to confirm, and may have to again.
    if (state !== 'WAIT_USER_CONFIRM' && state !== 'TRANSFERING') return { status: 'processing' };
    const ids = { mchId: this.api.mchid, appId: present(this.settings.wechatpayAppId) };
    return { status: 'awaiting_user', confirmation: given ? { ...ids, package: given } : undefined };
  }
}
