import { is, MAX_MONEY, type Metadata, Nullable, Optional, Required } from '../platform';

export class CheckoutDto {
  /** One that `GET /v1/providers` lists: `stripe`, `wechatpay` or `alipay`. */
  @Required(is.text(64))
  provider!: string;

  /** For WeChat Pay `native`, `jsapi`, `h5`, `app` or `miniprogram`, and for Alipay `page`, `wap`, `qr` or `app`. The first is the default. */
  @Nullable(is.text(16))
  channel?: string | null;

  /** Where the buyer comes back to. Its origin must be in `RETURN_ORIGINS` or `CORS_ORIGINS`, or be Qiang's own. */
  @Nullable(is.url)
  returnUrl?: string | null;

  /** The buyer's `openid` under your app, which WeChat's `jsapi` and `miniprogram` need. */
  @Nullable(is.text(128))
  openId?: string | null;
}

export class AdjustOrderDto {
  /** Added to the units and the delivery's fee, in minor units: tax, or a discount if negative. It replaces the last one. */
  @Optional(is.integer(-MAX_MONEY, MAX_MONEY))
  adjustment?: number;

  /** Lets the buyer pay an order whose delivery needs approval. `false` takes an approval back. */
  @Optional(is.boolean)
  approved?: boolean;

  /** The `delivery.version` that you saw. At any other the whole request is refused, so send it with every approval. */
  @Optional(is.integer(0, 1e9))
  deliveryVersion?: number;

  /** Replaces the order's. `null` clears it. */
  @Nullable(is.metadata)
  metadata?: Metadata | null;
}
