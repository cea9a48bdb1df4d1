import { Controller, Logger, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Counter } from 'prom-client';
import { PaymentsService } from '../payments';
import { FastRoute, FileBody, For, Outage, Refusal, refuse, type Result, Route } from '../platform';
import { idInNumber, type Notice, Providers } from '../providers';
import { AutomaticRefundsService, DisputesService, OutsideRefundsService } from '../refunds';
import { CheckoutEndingsService } from './checkout-endings.service';

const MAX_BYTES = 256 * 1024;

const notifications = new Counter({
  name: 'qiang_provider_notifications_total',
  help: 'Notifications from payment providers: a payment, news of a refund, a payout or a dispute, ignored, or refused.',
  labelNames: ['provider', 'outcome'],
});

@Controller('v1/providers/:provider/notifications')
export class NotificationsController {
  private readonly logger = new Logger('Notifications');

  constructor(
    private readonly providers: Providers,
    private readonly endings: CheckoutEndingsService,
    private readonly refunds: AutomaticRefundsService,
    private readonly outsideRefunds: OutsideRefundsService,
    private readonly disputes: DisputesService,
    private readonly payments: PaymentsService,
  ) {}

  @Post()
  @For('anyone')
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
    notifications.inc({
      provider: provider.name,
      outcome: await this.act(provider.name, notice, request.id),
    });
    return notice instanceof Refusal ? notice : provider.acknowledgement;
  }

  private async act(provider: string, notice: Result<Notice>, requestId: string): Promise<string> {
    if (!notice) return 'ignored';
    if (notice instanceof Refusal) return 'refused';
    const passOn = async (outcome: string) =>
      (await this.providers.tell(provider, notice)) ? outcome : 'ignored';
    if ('payoutNumber' in notice) return passOn('payout');
    if ('refundNumber' in notice)
      return (await this.refunds.wake(idInNumber(notice.refundNumber))) ? 'refund' : passOn('refund');
    if ('disputedReference' in notice) {
      const payment = await this.payments.findCollected({ provider, reference: notice.disputedReference });
      return payment ? this.disputes.review(payment).then(() => 'dispute') : passOn('dispute');
    }
    if ('refundedReference' in notice) {
      const payment = await this.payments.findCollected({ provider, reference: notice.refundedReference });
      if (!payment) return passOn('refund');
      if (await this.outsideRefunds.review(payment, notice.outsideNumber)) return 'refund';
      // The provider sends it again later, and by then has answered for ours.
      throw new Outage("A refund made at the provider waits for the outcome of one of Qiang's");
    }
    const reported = await this.endings.reportNotified(provider, notice.charge);
    if (!(reported instanceof Refusal)) return 'payment';
    if (await this.providers.tell(provider, notice)) return 'payment';
    // Acknowledge it anyway, since a repeat would be refused too. The daily statement check reports the payment.
    this.logger.warn({
      msg: 'A payment could not be stored',
      requestId,
      provider,
      code: reported.code,
      ...notice.charge,
    });
    return 'ignored';
  }
}
