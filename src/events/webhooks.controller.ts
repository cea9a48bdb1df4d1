import { Body, Controller, Get, Post } from '@nestjs/common';
import { EmptyBody, For, Route } from '../platform';
import { WebhooksView } from './events.view';
import { WebhooksService } from './webhooks.service';

@Controller('v1/admin/webhooks')
export class WebhooksController {
  constructor(private readonly control: WebhooksService) {}

  @Get()
  @For('admin')
  @Route({ summary: 'Whether webhooks are being sent, and how many events wait', returns: WebhooksView })
  state() {
    return this.control.state();
  }

  @Post('resume')
  @For('admin')
  @Route({ summary: 'Send webhooks again after the receiver answered 410', returns: WebhooksView })
  resume(@Body() _: EmptyBody) {
    return this.control.resume();
  }
}
