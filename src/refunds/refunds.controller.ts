import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { type Caller, User } from '../access';
import { PacketView } from '../packets';
import { EmptyBody, type IdempotencyKey, IdParam, Key, Route } from '../platform';
import { PacketExpiry } from './packet-expiry';
import { CompleteRefundDto, FailRefundDto, RefundDto, RefundsQuery } from './refunds.dto';
import { RefundsService } from './refunds.service';
import { RefundView } from './refunds.view';

@Controller('v1/refunds')
export class RefundsController {
  constructor(private readonly refunds: RefundsService) {}

  @Get()
  @Route({ summary: "The caller's refunds", returns: [RefundView] })
  list(@User() caller: Caller, @Query() query: RefundsQuery) {
    return this.refunds.list(query, caller.userId);
  }
}

@Controller('v1/admin')
export class AdminRefundsController {
  constructor(
    private readonly refunds: RefundsService,
    private readonly packetExpiry: PacketExpiry,
  ) {}

  @Post('orders/:id/refunds')
  @Route({
    summary: 'Refund a paid order, in full or in part',
    returns: RefundView,
    keyed: true,
    refuses: ['invalid_state', 'refund_exceeds_payment'],
  })
  request(@Key() key: IdempotencyKey, @IdParam() orderId: string, @Body() dto: RefundDto) {
    return this.refunds.request(key, orderId, dto);
  }

  @Get('refunds')
  @Route({ summary: 'All refunds', returns: [RefundView] })
  list(@Query() query: RefundsQuery) {
    return this.refunds.list(query);
  }

  @Get('refunds/:id')
  @Route({ summary: 'Any refund', returns: RefundView })
  find(@IdParam() id: string) {
    return this.refunds.find(id);
  }

  @Post('refunds/:id/complete')
  @Route({ summary: 'Report that the provider has paid a refund back', returns: RefundView })
  complete(@IdParam() id: string, @Body() dto: CompleteRefundDto) {
    return this.refunds.complete(id, dto);
  }

  @Post('refunds/:id/fail')
  @Route({
    summary: 'Report that the provider refused a refund, which is still owed',
    returns: RefundView,
    refuses: ['invalid_state'],
  })
  fail(@IdParam() id: string, @Body() dto: FailRefundDto) {
    return this.refunds.fail(id, dto);
  }

  @Post('packets/:id/expire')
  @Route({ summary: 'End a packet now and refund its remainder', returns: PacketView })
  expirePacket(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.packetExpiry.expireNow(id);
  }
}
