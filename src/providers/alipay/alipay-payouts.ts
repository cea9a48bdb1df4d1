import { present } from '../../platform';
import { CASH_PROMOTION, toFen, YUAN } from '../china';
import type { PayoutMethod, PayoutState, PayoutTerms } from '../payout-method';
import type { AlipayGateway, Fields } from './alipay-gateway';

const PRODUCT = { product_code: 'TRANS_ACCOUNT_NO_PWD', biz_scene: 'DIRECT_TRANSFER' };
const LOGON_ID = /@|^[\d-]{1,15}$/;
const USER_ID = /^2088\d{12}$/;
/** These are Alipay's own spellings. */
const REFUSALS = [
  ...['INVALID_PARAMETER', 'EXCEED_LIMIT_SM_AMOUNT', 'EXCEED_LIMIT_UNRN_DM_AMOUNT', 'SECURITY_CHECK_FAILED'],
  ...['PAYEE_NOT_EXIST', 'PAYEE_ACCOUNT_NOT_EXSIT', 'PAYEE_ACCOUNT_STATUS_ERROR', 'PAYEE_ACC_OCUPIED'],
  ...['PAYEE_NOT_RELNAME_CERTIFY', 'PAYEE_USER_INFO_ERROR', 'PAYEE_USERINFO_STATUS_ERROR'],
  ...['PERMIT_LIMIT_PAYEE', 'PERMIT_NON_BANK_LIMIT_PAYEE', 'PERM_AML_NOT_REALNAME_REV'],
];
const FOR_THE_MERCHANT = [
  ...['PAYER_BALANCE_NOT_ENOUGH', 'BALANCE_IS_NOT_ENOUGH', 'PAYER_STATUS_ERROR', 'PRODUCT_NOT_SIGN'],
  ...['EXCEED_LIMIT_DM_AMOUNT', 'EXCEED_LIMIT_MM_AMOUNT'],
];

/** The transfer to an Alipay account (转账到支付宝账户). */
export class AlipayPayouts implements PayoutMethod {
  readonly minimumAmount = 10;
  readonly account = {
    pattern: /^[\w.+@-]{1,100}$/,
    mustBe: 'an Alipay user id or open id, or the email address or phone number of the account',
  };

  constructor(private readonly gateway: AlipayGateway) {}

  normalise(account: string): string {
    return LOGON_ID.test(account) ? account.toLowerCase() : account;
  }

  needsName(account: string): boolean {
    return LOGON_ID.test(account);
  }

  /** A number whose transfer has the status FAIL may be used again, so that is not Alipay's last word. */
  async find({ number }: PayoutTerms): Promise<PayoutState | undefined> {
    const terms = { ...PRODUCT, out_biz_no: number };
    const found = await this.gateway.call('fund.trans.common.query', terms, ['ORDER_NOT_EXIST']);
    return found.sub_code || found.status === 'FAIL' ? undefined : stateOf(found);
  }

  async send({ number, amount, account, name }: PayoutTerms): Promise<PayoutState> {
    const kind = LOGON_ID.test(account) ? 'LOGON' : USER_ID.test(account) ? 'USER' : 'OPEN';
    const terms = {
      ...PRODUCT,
      out_biz_no: number,
      trans_amount: YUAN.toMajorUnits(amount),
      order_title: CASH_PROMOTION.title,
      payee_info: { identity: account, identity_type: `ALIPAY_${kind}_ID`, ...(name && { name }) },
      transfer_scene_name: CASH_PROMOTION.alipayName,
      transfer_scene_report_infos: CASH_PROMOTION.report,
    };
    const answer = await this.gateway.call('fund.trans.uni.transfer', terms, [
      ...REFUSALS,
      ...FOR_THE_MERCHANT,
    ]);
    const { sub_code: reason } = answer;
    return reason ? { status: REFUSALS.includes(reason) ? 'refused' : 'postponed', reason } : stateOf(answer);
  }
}

function stateOf({ status, order_id: id, trans_amount: yuan, error_code: code }: Fields): PayoutState {
  if (status === 'SUCCESS')
    return { status: 'completed', reference: present(id), amount: yuan ? toFen(yuan) : undefined };
  if (status === 'FAIL') return { status: 'refused', reason: code ?? status };
  if (status === 'REFUND' || status === 'CLOSED') return { status: 'failed', reason: code ?? status };
  return { status: 'processing' };
}
