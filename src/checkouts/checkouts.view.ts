import { type Checkout, handoutOf } from './checkout.entity';

export class CheckoutView {
  /** Also the order number at the provider. */
  id!: string;
  orderId!: string;
  provider!: string;
  channel!: string;
  amount!: number;
  status!: 'open' | 'paid' | 'closed';
  /** The provider has not yet said that it is paid or closed, so a payment may still turn up. */
  awaitsProvider!: boolean;
  /** The page to send the buyer to. */
  url!: string | null;
  /** The text to show as a QR code. */
  qrCode!: string | null;
  /** What to pass to WeChat's or Alipay's SDK in an app, a mini program or WeChat's browser. */
  appParameters!: Record<string, string> | null;
  /** After this, ask for another. */
  expiresAt!: Date;
  createdAt!: Date;
}

export function checkoutView(
  checkout: Checkout,
  status: CheckoutView['status'],
  awaitsProvider = status === 'open',
): CheckoutView {
  const { id, orderId, provider, channel, amount, expiresAt, createdAt } = checkout;
  const handout = status === 'open' ? handoutOf(checkout) : null;
  const { url = null, qrCode = null, appParameters = null } = handout ?? {};
  return {
    id,
    orderId,
    provider,
    channel,
    amount,
    status,
    awaitsProvider,
    url,
    qrCode,
    appParameters,
    expiresAt,
    createdAt,
  };
}
