import { Body, Controller, Get, Param, Patch, Post, Req, Res } from '@nestjs/common';
import { ApiExcludeEndpoint } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { OrderView } from '../orders';
import { Batched, For, IdParam, plainPage, present, Route, sendPage } from '../platform';
import { adjusting } from './amendments';
import { RETURN_PATH } from './checkout-requests';
import { AdjustOrderDto, CheckoutDto } from './checkouts.dto';
import { CheckoutsService } from './checkouts.service';
import { CheckoutView } from './checkouts.view';

const RETURN_PAGE = plainPage(
  'en',
  'Back to the shop',
  '<p>You can close this page.</p><p lang="zh-CN">可以关闭此页面，返回商店。</p>',
);

@Controller()
export class CheckoutsController {
  constructor(private readonly checkouts: CheckoutsService) {}

  @Post('v1/orders/:id/checkouts')
  @For('user')
  @Batched()
  @Route({
    summary:
      "Start paying the caller's order at a provider. A repeat gets the same checkout, and a 503 says when its turn is",
    returns: CheckoutView,
    statuses: [201, 200],
    refuses: ['invalid_state', 'order_incomplete', 'provider_refused', 'rate_limited'],
  })
  start(@IdParam() orderId: string, @Body() dto: CheckoutDto, @Req() request: FastifyRequest) {
    const { caller, ip: address, protocol, host } = request;
    const { userId } = present(caller);
    return this.checkouts.start({ orderId, userId, dto, address, origin: `${protocol}://${host}` });
  }

  @Patch('v1/admin/orders/:id')
  @For('finance')
  @Batched()
  @Route({
    summary:
      'Add tax or a discount to an unpaid order, or approve its delivery. A new total first closes its open checkout',
    returns: OrderView,
    refuses: ['invalid_state', 'order_incomplete', 'delivery_changed'],
  })
  adjust(@IdParam() id: string, @Body() dto: AdjustOrderDto, @Req() { logAction }: FastifyRequest) {
    return this.checkouts.amend(id, adjusting(dto), { logAction });
  }

  @Get('v1/admin/orders/:id/checkouts')
  @For('support', 'finance')
  @Route({ summary: "An order's checkouts", returns: [CheckoutView] })
  list(@IdParam() id: string) {
    return this.checkouts.list(id);
  }

  @Get([RETURN_PATH, `${RETURN_PATH}/:id`])
  @For('anyone')
  @ApiExcludeEndpoint()
  async showReturnPage(@Param('id') orderId: string | undefined, @Res() reply: FastifyReply) {
    if (orderId && /^[0-9a-z]{1,32}$/.test(orderId)) await this.checkouts.noteReturn(orderId);
    return sendPage(reply, RETURN_PAGE);
  }
}
