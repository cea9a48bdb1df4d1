import { X509Certificate } from 'node:crypto';
import { diagnosis, type Diagnosis, type Settings } from '../../platform';
import { checkExpiry } from '../china';
import { UNVERIFIED } from './alipay-gateway';

const NEEDS_CERTIFICATES =
  'This application is in certificate mode. Set ALIPAY_APP_CERTIFICATE, ALIPAY_PUBLIC_CERTIFICATE and ALIPAY_ROOT_CERTIFICATE.';

const ADVICE: Partial<Record<string, string>> = {
  'isv.invalid-signature':
    "Alipay refuses Qiang's signature. ALIPAY_PRIVATE_KEY must belong to the public key or certificate that you gave Alipay for this application.",
  'isv.invalid-app-id':
    "Alipay does not know ALIPAY_APP_ID. A sandbox's application also needs the sandbox's ALIPAY_API_URL.",
  'isv.insufficient-isv-permissions':
    'This application may not take payments yet. Sign up for the product at Alipay, and put the application online.',
  'isv.missing-app-cert-sn': NEEDS_CERTIFICATES,
  'isv.missing-alipay-root-cert-sn': NEEDS_CERTIFICATES,
  [UNVERIFIED]:
    "Alipay's answer does not match ALIPAY_PUBLIC_KEY or ALIPAY_PUBLIC_CERTIFICATE. Copy Alipay's own (支付宝公钥) again from this application's page.",
};

/** `asking` is about a trade that does not exist. Alipay verifies our signature first, and signs its answer. */
export async function checkAlipay(asking: Promise<unknown>, settings: Settings): Promise<Diagnosis[]> {
  const warnings = Object.entries({
    ALIPAY_APP_CERTIFICATE: settings.alipayAppCertificate,
    ALIPAY_PUBLIC_CERTIFICATE: settings.alipayPublicCertificate,
  }).flatMap(([setting, pems]) => (pems ? checkExpiry(setting, new X509Certificate(pems[0])) : []));
  if (settings.payouts === 'on' && !settings.alipayAppCertificate)
    warnings.push(diagnosis('warning', 'Alipay pays out only for an application in certificate mode.'));
  try {
    await asking;
    return [diagnosis('ok', "Alipay takes Qiang's signature, and Qiang can verify Alipay's."), ...warnings];
  } catch (error) {
    const advice = ADVICE[(error as Error).message];
    if (!advice) throw error;
    return [diagnosis('failed', advice), ...warnings];
  }
}
