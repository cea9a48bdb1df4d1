import { Controller, Get } from '@nestjs/common';
import { For, onlyPage, Route } from '../platform';
import { ProvidersService } from './providers.service';
import { AdminProviderView, ProviderView } from './providers.view';

@Controller('v1')
export class ProvidersController {
  constructor(private readonly providers: ProvidersService) {}

  @Get('providers')
  @For('anyone')
  @Route({ summary: 'The payment providers that a checkout can use', returns: [ProviderView] })
  list() {
    return onlyPage(this.providers.list());
  }

  @Get('admin/providers')
  @For('finance')
  @Route({
    summary: 'The payment providers, and what Qiang must still ask of each',
    returns: [AdminProviderView],
  })
  async listWithTasks() {
    return onlyPage(await this.providers.listWithTasks());
  }
}
