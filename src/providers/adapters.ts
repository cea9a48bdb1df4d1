import type { Settings } from '../platform';
import type { Pace, Provider } from './provider';

type Adapter = new (settings: Settings, pace: Pace) => Provider;

/** An SDK takes time and memory, so it is loaded only if it is used. */
const ADAPTERS: { name: string; key: keyof Settings; load(): Promise<Adapter> }[] = [
  {
    name: 'stripe',
    key: 'stripeSecretKey',
    load: async () => (await import('./stripe/stripe.js')).StripeProvider,
  },
  {
    name: 'wechatpay',
    key: 'wechatpayAppId',
    load: async () => (await import('./wechatpay/wechatpay.js')).WechatPayProvider,
  },
  {
    name: 'alipay',
    key: 'alipayAppId',
    load: async () => (await import('./alipay/alipay.js')).AlipayProvider,
  },
];

/** The providers that these settings turn on. `open` throws a `SetupError` if one cannot work with them. */
export function adaptersFor(settings: Settings): { name: string; open(pace: Pace): Promise<Provider> }[] {
  return ADAPTERS.filter(({ key }) => settings[key]).map((adapter) => ({
    name: adapter.name,
    open: async (pace) => new (await adapter.load())(settings, pace),
  }));
}
