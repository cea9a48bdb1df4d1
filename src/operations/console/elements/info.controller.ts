import { Controller, Get, Header, Inject } from '@nestjs/common';
import { Clock, Currency, For, Route, type Settings, SETTINGS } from '../../../platform';
import { CACHE_CONTROL } from '../../../seckill';
import { InfoView } from './info.view';

@Controller('v1/info')
export class InfoController {
  private readonly currency: Currency;

  constructor(
    private readonly clock: Clock,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.currency = new Currency(settings.currency);
  }

  @Get()
  @For('anyone')
  @Header('cache-control', CACHE_CONTROL)
  @Route({ summary: 'What a page needs in order to show amounts and countdowns', returns: InfoView })
  find(): InfoView {
    return { currency: this.currency.code, decimals: this.currency.digits, serverTime: this.clock.now() };
  }
}
