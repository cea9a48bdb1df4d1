import type { Schemas } from 'qiang/client';
import { tellDeveloper } from '../core/developer';

/** The wallet, or a provider with one of its channels. */
export interface Way {
  provider: string;
  channel?: string;
}

export const WALLET = 'wallet';

/** A phone cannot scan its own screen, so it is sent to the provider's app. */
const ON_A_PHONE: Record<string, string> = { wechatpay: 'h5', alipay: 'wap' };

/** `payWith` is the element's, such as `wallet alipay:qr`. With `none`, the page takes the payment itself. */
export function waysToPay(providers: Schemas['ProviderView'][], payWith = ''): Way[] {
  const known = [...providers.map(({ name }) => name), WALLET];
  const isPhone = /Mobi/.test(navigator.userAgent);
  return (payWith.match(/[^\s,]+/g) ?? known).flatMap((way) => {
    const [provider = '', channel = isPhone ? ON_A_PHONE[provider] : undefined] = way.split(':');
    if (known.includes(provider)) return { provider, channel };
    if (provider !== 'none')
      tellDeveloper(`pay-with names ${provider}, but only these are set up: ${known.join(', ')}.`);
    return [];
  });
}
