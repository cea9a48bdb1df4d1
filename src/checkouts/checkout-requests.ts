import { Inject, Injectable } from '@nestjs/common';
import { invalid, Refusal, type Result, type Settings, SETTINGS } from '../platform';
import { type BuyerContext, Providers } from '../providers';
import type { CheckoutDto } from './checkouts.dto';
import type { CheckoutOptions } from './locked-checkouts';

/** Where a buyer comes back to if the shop named no place. */
export const RETURN_PATH = '/checkouts/return';

export interface CheckoutRequest {
  orderId: string;
  userId: string;
  dto: CheckoutDto;
  address: string;
  /** How the request reached Qiang, for `qiang dev` with no `PUBLIC_URL`. */
  origin: string;
}

/** A top-up has no order. */
type AnyRequest = Omit<CheckoutRequest, 'orderId'> & { orderId?: string };

/** Checks how a buyer wants to pay, and where they want to come back to. */
@Injectable()
export class CheckoutRequests {
  constructor(
    private readonly providers: Providers,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  read(request: AnyRequest): Result<{ options: CheckoutOptions; buyer: BuyerContext }> {
    const [options, buyer] = [this.optionsOf(request.dto), this.buyerOf(request)];
    if (options instanceof Refusal) return options;
    return buyer instanceof Refusal ? buyer : { options, buyer };
  }

  private optionsOf(dto: CheckoutDto): Result<CheckoutOptions> {
    const provider = this.providers.chosen(dto.provider);
    if (provider instanceof Refusal) return provider;
    const channels = Object.entries(provider.channels);
    const [channel, terms] = channels.find(([name]) => name === (dto.channel ?? name)) ?? [];
    const choices = Object.keys(provider.channels).join(', ');
    if (!channel || !terms)
      return invalid('channel', 'not_a_choice', `must be one of ${choices}`, { choices });
    if (terms.needsOpenId && !dto.openId) return invalid('openId', 'required', `is needed for ${channel}`);
    const openId = (terms.needsOpenId && dto.openId) || null;
    return { ...terms, provider: provider.name, channel, openId };
  }

  private buyerOf({ orderId, dto, address, origin }: AnyRequest): Result<BuyerContext> {
    const { publicUrl, returnOrigins, corsOrigins } = this.settings;
    const baseUrl = publicUrl?.replace(/\/$/, '') ?? origin;
    const back = URL.parse(dto.returnUrl ?? `${baseUrl}${RETURN_PATH}${orderId ? `/${orderId}` : ''}`);
    const known = [URL.parse(baseUrl)?.origin, ...returnOrigins, ...corsOrigins];
    if (back && known.includes(back.origin)) return { baseUrl, returnUrl: back.href, address };
    return invalid(
      'returnUrl',
      'not_a_url',
      'must be on an origin in RETURN_ORIGINS, CORS_ORIGINS or PUBLIC_URL',
    );
  }
}
