import {
  certificates,
  integer,
  listOf,
  matching,
  oneOf,
  optional,
  rsaKey,
  text,
  webAddress,
  withDefault,
} from './parsers';

const callsPerSecond = (fallback: string) => withDefault(fallback, integer(1, 10_000));

/** What each provider needs: all of `always`, and at least one of `verifiedBy`, which must then be whole. */
const NEEDS = [
  { always: ['STRIPE_SECRET_KEY', 'STRIPE_WEBHOOK_SECRET'], verifiedBy: [] },
  {
    always: [
      'WECHATPAY_MERCHANT_ID',
      'WECHATPAY_APP_ID',
      'WECHATPAY_SERIAL',
      'WECHATPAY_PRIVATE_KEY',
      'WECHATPAY_API_V3_KEY',
    ],
    verifiedBy: [['WECHATPAY_PUBLIC_KEY_ID', 'WECHATPAY_PUBLIC_KEY'], ['WECHATPAY_PLATFORM_CERTIFICATES']],
  },
  {
    always: ['ALIPAY_APP_ID', 'ALIPAY_SELLER_ID', 'ALIPAY_PRIVATE_KEY'],
    verifiedBy: [
      ['ALIPAY_PUBLIC_KEY'],
      ['ALIPAY_APP_CERTIFICATE', 'ALIPAY_PUBLIC_CERTIFICATE', 'ALIPAY_ROOT_CERTIFICATE'],
    ],
  },
];

export const PROVIDER_PARSERS = {
  publicUrl: optional(
    matching(/^https?:\/\/[^/?#@\s]+(\/[^?#\s]*)?$/, 'an address such as https://qiang.shop.example'),
  ),
  returnOrigins: withDefault(
    '',
    listOf(matching(/^https?:\/\/[^/\s]+$/, 'origins such as https://shop.example')),
  ),
  checkoutHoldSeconds: withDefault('30', integer(1, 3_600)),
  providerTimeoutSeconds: withDefault('5', integer(1, 60)),
  providerRate: withDefault('50', integer(1, 2_000)),

  topUps: withDefault('off', oneOf('off', 'on')),
  topUpSeconds: withDefault('900', integer(1, 7_200)),
  payoutDailyLimit: withDefault('200000', integer(1, 1e12)),
  payoutReviewAbove: withDefault('50000', integer(0, 1e12)),

  stripeSecretKey: optional(
    matching(/^[sr]k_[!-~]+$/, 'a secret or restricted key, which starts with sk_ or rk_'),
  ),
  stripeWebhookSecret: optional(
    listOf(
      matching(
        /^whsec_[!-~]+$/,
        "an endpoint's signing secret, which starts with whsec_, or several separated by commas",
      ),
    ),
  ),
  stripeRate: callsPerSecond('25'),
  stripeApiUrl: withDefault('https://api.stripe.com', webAddress),

  wechatpayMerchantId: optional(text),
  wechatpayAppId: optional(text),
  wechatpayMobileAppId: optional(text),
  wechatpayMiniprogramAppId: optional(text),
  wechatpaySerial: optional(text),
  wechatpayPrivateKey: optional(rsaKey('private')),
  wechatpayApiV3Key: optional(matching(/^[!-~]{32}$/, '32 characters')),
  wechatpayPublicKeyId: optional(text),
  wechatpayPublicKey: optional(rsaKey('public')),
  wechatpayPlatformCertificates: optional(certificates),
  wechatpayRate: callsPerSecond('100'),
  wechatpayApiUrl: withDefault('https://api.mch.weixin.qq.com', webAddress),

  alipayAppId: optional(text),
  alipaySellerId: optional(text),
  alipayPrivateKey: optional(rsaKey('private')),
  alipayPublicKey: optional(rsaKey('public')),
  alipayAppCertificate: optional(certificates),
  alipayPublicCertificate: optional(certificates),
  alipayRootCertificate: optional(certificates),
  alipayRate: callsPerSecond('100'),
  alipayApiUrl: withDefault('https://openapi.alipay.com/gateway.do', webAddress),
};

export const variableOf = (name: string) => name.replace(/[A-Z]/g, '_$&').toUpperCase();

/** A provider is on when its settings are there. Some of them without the rest are a mistake. */
export function missingProviderSettings(env: NodeJS.ProcessEnv): string[] {
  const isSet = (variable: string) => Boolean(env[variable]);
  return NEEDS.flatMap(({ always, verifiedBy }) => {
    const given = [...always, ...verifiedBy.flat()].find(isSet);
    const begun = verifiedBy.filter((variables) => variables.some(isSet)).flat();
    const missing = [...always, ...begun, 'PUBLIC_URL'].filter((each) => !isSet(each));
    if (begun.length === 0 && verifiedBy.length > 0)
      missing.push(verifiedBy.map((variables) => variables.join(' and ')).join(', or else '));
    return given && missing.length > 0
      ? [`With ${given}, these are required too: ${missing.join(', ')}`]
      : [];
  });
}
