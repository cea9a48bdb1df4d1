import { Controller, Get, Inject, Post, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Currency, For, IdParam, refuse, sendPage, type Settings, SETTINGS } from '../../platform';
import { notifyUrlOf } from '../provider';
import { paymentPage } from './payment-page';
import { PretendProvider } from './pretend';

/** The pretend provider's own site. */
@ApiExcludeController()
@Controller('pretend/:id')
export class PretendController {
  constructor(
    private readonly provider: PretendProvider,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Get()
  @For('anyone')
  show(@IdParam() id: string, @Req() { headers }: FastifyRequest, @Res() reply: FastifyReply) {
    const trade = this.provider.trades.find(id);
    if (!trade) return reply.send(refuse('not_found'));
    const language = headers['accept-language']?.startsWith('zh') ? 'zh-CN' : 'en';
    return sendPage(reply, paymentPage(trade, new Currency(this.settings.currency), language));
  }

  /** With `?lose`, Qiang hears of the payment only by asking. */
  @Post()
  @For('anyone')
  async pay(
    @IdParam() id: string,
    @Req() request: FastifyRequest<{ Querystring: { lose?: string } }>,
    @Res() reply: FastifyReply,
  ) {
    const trade = this.provider.trades.find(id);
    const notification = trade && this.provider.pay(trade);
    if (!notification) return reply.redirect(id, 303);
    if (request.query.lose === undefined)
      await request.server.inject({ method: 'POST', url: notifyUrlOf('', this.provider), ...notification });
    return reply.redirect(trade.returnUrl, 303);
  }
}
