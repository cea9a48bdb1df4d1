import { Controller, Get, Header, Query } from '@nestjs/common';
import { For, IdParam, Route } from '../platform';
import { StorefrontQuery } from './sales.dto';
import { SaleView } from './sales.view';
import { StorefrontService } from './storefront.service';

/** A CDN may hold a view for a second. A browser asks each time, so that its countdown is not older still. */
export const CACHE_CONTROL = 'public, max-age=0, s-maxage=1';

@Controller('v1/sales')
export class StorefrontController {
  constructor(private readonly storefront: StorefrontService) {}

  @Get()
  @For('anyone')
  @Header('cache-control', CACHE_CONTROL)
  @Route({ summary: 'The visible sales, cached for half a second', returns: [SaleView] })
  list(@Query() query: StorefrontQuery) {
    return this.storefront.list(query);
  }

  @Get(':id')
  @For('anyone')
  @Header('cache-control', CACHE_CONTROL)
  @Route({ summary: 'A sale, cached for half a second', returns: SaleView })
  find(@IdParam() id: string) {
    return this.storefront.find(id);
  }
}
