import { Controller, Logger, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Counter } from 'prom-client';
import { Public } from '../access';
import { FastRoute, FileBody, Refusal, refuse, type Result, Route } from '../platform';
import { idInNumber, type Notice, Providers } from '../providers';
import { AutomaticRefundsService } from '../refunds';
import { CheckoutEndingsService } from './checkout-endings.service';

const MAX_BYTES = 256 * 1024;

const notifications = new Counter({
  name: 'qiang_provider_notifications_total',
  help: 'Notifications from payment providers: a payment, news of a refund, ignored, or refused.',
  labelNames: ['provider', 'outcome'],
});

@Controller('v1/providers/:provider/notifications')
export class NotificationsController {
  private readonly logger = new Logger('Notifications');

  constructor(
    private readonly providers: Providers,
    private readonly endings: CheckoutEndingsService,
    private readonly refunds: AutomaticRefundsService,
  ) {}

  @Post()
  @Public()
  @FastRoute('file')
  @FileBody('*/*', MAX_BYTES, 'As the provider sends it')
  @Route({
    summary: 'For a payment provider to call. It is acknowledged only after the commit',
    refuses: ['bad_notification', 'not_found'],
  })
  async receive(@Req() request: FastifyRequest<{ Params: { provider: string }; Body?: Buffer }>) {
    const provider = this.providers.find(request.params.provider);
    if (!provider) return refuse('not_found');
    const notice = provider.verify(request.body ?? Buffer.alloc(0), request.headers);
    notifications.inc({ provider: provider.name, outcome: await this.act(provider.name, notice) });
    return notice instanceof Refusal ? notice : provider.acknowledgement;
  }

  private async act(provider: string, notice: Result<Notice>): Promise<string> {
    if (!notice) return 'ignored';
    if (notice instanceof Refusal) return 'refused';
    if ('refundNumber' in notice)
      return this.refunds.wake(idInNumber(notice.refundNumber)).then(() => 'refund');
    const reported = await this.endings.reportNotified(provider, notice.charge);
    if (!(reported instanceof Refusal)) return 'payment';
    // Acknowledge it anyway, since a repeat would be refused too. The daily statement check reports the payment.
    this.logger.warn({
      msg: 'A payment could not be stored',
      provider,
      code: reported.code,
      ...notice.charge,
    });
    return 'ignored';
  }
}
