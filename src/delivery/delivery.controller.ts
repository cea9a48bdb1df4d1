import { Body, Controller, Put, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { OrderView } from '../orders';
import { Batched, Configured, For, IdParam, Route } from '../platform';
import { ChooseDeliveryDto, CorrectDeliveryDto } from './delivery.dto';
import { DeliveryService } from './delivery.service';

@Controller('v1')
export class DeliveryController {
  constructor(private readonly delivery: DeliveryService) {}

  @Put('orders/:id/delivery')
  @For('user')
  @Batched()
  @Route({
    summary: "Choose how and where the caller's unpaid order is delivered. A repeat changes nothing",
    returns: OrderView,
    refuses: ['invalid_state', 'too_many_attempts', 'rate_limited'],
  })
  choose(@User() caller: Caller, @IdParam() id: string, @Body() dto: ChooseDeliveryDto) {
    return this.delivery.choose(id, caller.userId, dto);
  }

  @Put('admin/orders/:id/delivery')
  @For('support')
  @Batched()
  @Configured({ loggedFields: ['option'] })
  @Route({
    summary: "Correct a paid order's address, or choose an unpaid order's delivery for its buyer",
    returns: OrderView,
    refuses: ['invalid_state'],
  })
  correct(@IdParam() id: string, @Body() dto: CorrectDeliveryDto, @Req() { logAction }: FastifyRequest) {
    return this.delivery.correct(id, dto, logAction);
  }
}
