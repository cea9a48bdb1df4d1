import type { Schemas } from 'qiang/client';

/** The wallet, or a provider with one of its channels. */
export interface Way {
  provider: string;
  channel?: string;
}

export const WALLET = 'wallet';

/** A phone cannot scan its own screen, so it is sent to the provider's app. */
const ON_A_PHONE: Record<string, string> = { wechatpay: 'h5', alipay: 'wap' };

/** `payWith` is the element's, such as `wallet alipay:qr`. What is not set up is left out. */
export function waysToPay(providers: Schemas['ProviderView'][], payWith: string | undefined): Way[] {
  const known = [...providers.map(({ name }) => name), WALLET];
  const isPhone = /Mobi/.test(navigator.userAgent);
  return (payWith?.trim() ? payWith.trim().split(/[\s,]+/) : known)
    .map((way) => way.split(':'))
    .map(([provider = '', channel]) => ({
      provider,
      channel: channel ?? (isPhone ? ON_A_PHONE[provider] : undefined),
    }))
    .filter(({ provider }) => known.includes(provider));
}
