import { diagnosis, type Diagnosis } from '../../platform';
import { checkExpiry } from '../china';
import type { WechatPayApi } from './wechatpay-api';

/** By WeChat Pay's error code, or its SDK's for an answer that it cannot verify. */
const ADVICE: Partial<Record<string, string>> = {
  SIGN_ERROR:
    "WeChat Pay refuses Qiang's signature. WECHATPAY_SERIAL and WECHATPAY_PRIVATE_KEY must be of one certificate, which belongs to WECHATPAY_MERCHANT_ID, and this machine's clock must be right.",
  EV3_RES_HEADER_PLATFORM_SERIAL:
    'WeChat Pay signs with a key that Qiang does not have. Add its certificate to WECHATPAY_PLATFORM_CERTIFICATES, or correct WECHATPAY_PUBLIC_KEY_ID.',
  EV3_RES_HEADER_SIGNATURE_DIGEST:
    "WeChat Pay's answer does not match WECHATPAY_PUBLIC_KEY. It must be WeChat Pay's public key from the merchant platform, and not your own.",
  EV3_RES_HEADER_TIMESTAMP_OFFSET:
    "This machine's clock is more than five minutes from WeChat Pay's. Set it right.",
};

/** WeChat Pay has an echo for just this: it verifies our signature, and signs its answer. */
export async function checkWechatPay(api: WechatPayApi): Promise<Diagnosis[]> {
  const [newest] = api.certificates.toSorted((a, b) => Date.parse(b.validTo) - Date.parse(a.validTo));
  const expiry = newest && !api.hasPublicKey ? checkExpiry('WECHATPAY_PLATFORM_CERTIFICATES', newest) : [];
  try {
    await api.post('v3/security/echo', { echo_message: 'qiang doctor' });
    return [
      diagnosis('ok', "WeChat Pay takes Qiang's signature, and Qiang can verify WeChat Pay's."),
      ...expiry,
    ];
  } catch (error) {
    const advice = ADVICE[String((error as { code?: string }).code)];
    if (!advice) throw error;
    return [diagnosis('failed', advice), ...expiry];
  }
}
