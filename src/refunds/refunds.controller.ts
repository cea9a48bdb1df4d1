import { Body, Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, OwnBulkhead, User } from '../access';
import { PacketView } from '../packets';
import {
  Batched,
  checked,
  EmptyBody,
  FastRoute,
  For,
  idempotencyKeyOf,
  idOf,
  IdParam,
  Route,
} from '../platform';
import { AutomaticRefundsService } from './automatic-refunds.service';
import { OrderRefundsService } from './order-refunds.service';
import { PacketExpiryCron } from './packet-expiry.cron';
import { AdminRefundsQuery, CompleteRefundDto, FailRefundDto, RefundDto, RefundsQuery } from './refunds.dto';
import { RefundsService } from './refunds.service';
import { OwedView, RefundView } from './refunds.view';

@Controller('v1/refunds')
export class RefundsController {
  constructor(private readonly refunds: RefundsService) {}

  @Get()
  @For('user')
  @Route({ summary: "The caller's refunds", returns: [RefundView] })
  list(@User() caller: Caller, @Query() query: RefundsQuery) {
    return this.refunds.list({ ...query, userId: caller.userId, automatic: 'any' });
  }
}

@Controller('v1/admin')
export class AdminRefundsController {
  constructor(
    private readonly refunds: RefundsService,
    private readonly orderRefunds: OrderRefundsService,
    private readonly automatic: AutomaticRefundsService,
    private readonly packetExpiry: PacketExpiryCron,
  ) {}

  @Post('orders/:id/refunds')
  @For('support', 'finance')
  @FastRoute(RefundDto)
  @Route({
    summary: 'Refund a paid order, in full or in part',
    returns: RefundView,
    keyed: true,
    refuses: ['invalid_state', 'refund_exceeds_payment', 'payment_disputed'],
  })
  request(@Req() request: FastifyRequest) {
    const [key, id, dto] = [idempotencyKeyOf(request), idOf(request), checked(RefundDto, request.body)];
    return this.orderRefunds.request(id, { key, dto, logAction: request.logAction });
  }

  @Get('refunds')
  @For('support', 'finance')
  @Route({ summary: 'All refunds', returns: [RefundView] })
  list(@Query() query: AdminRefundsQuery) {
    return this.refunds.list(query);
  }

  @Get('refunds/owed')
  @For('support', 'finance')
  @Route({ summary: 'The total of the refunds that are pending or failed', returns: OwedView })
  owed() {
    return this.refunds.owed();
  }

  @Get('refunds/:id')
  @For('support', 'finance')
  @Route({ summary: 'Any refund', returns: RefundView })
  find(@IdParam() id: string) {
    return this.refunds.find(id);
  }

  @Post('refunds/:id/complete')
  @For('finance')
  @Batched()
  @Route({
    summary: 'Report that the provider has paid a refund back',
    returns: RefundView,
    refuses: ['refund_already_paid', 'invalid_state'],
  })
  complete(
    @IdParam() id: string,
    @Body() { reference, note = null }: CompleteRefundDto,
    @Req() { logAction }: FastifyRequest,
  ) {
    return this.refunds.report({ id, news: { status: 'completed', reference, note }, logAction });
  }

  @Post('refunds/:id/fail')
  @For('finance')
  @Batched()
  @Route({
    summary: 'Report that a refund failed at the provider, even after it completed, so it is still owed',
    returns: RefundView,
    refuses: ['invalid_state'],
  })
  fail(
    @IdParam() id: string,
    @Body() { reference = null, note }: FailRefundDto,
    @Req() { logAction }: FastifyRequest,
  ) {
    return this.refunds.report({ id, news: { status: 'failed', reference, note }, logAction });
  }

  @Post('refunds/:id/retry')
  @For('finance')
  @Route({
    summary: 'Have Qiang try an automatic refund again now',
    returns: RefundView,
    refuses: ['invalid_state', 'payment_disputed'],
  })
  retry(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.automatic.retry(id);
  }

  @Post('refunds/:id/give-up')
  @For('finance')
  @Route({
    summary:
      'Have Qiang stop trying an automatic refund that only gets errors, so that it can be settled by hand',
    returns: RefundView,
    refuses: ['invalid_state'],
  })
  giveUp(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.automatic.giveUp(id);
  }

  @Post('packets/:id/expire')
  @For('finance')
  @OwnBulkhead()
  @Route({ summary: 'End a packet now and refund its remainder', returns: PacketView })
  expirePacket(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.packetExpiry.expireNow(id);
  }
}
