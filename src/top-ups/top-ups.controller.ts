import { Body, Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { PayoutView } from '../payouts';
import { Batched, For, type IdempotencyKey, IdParam, Key, present, Route } from '../platform';
import { TopUpRefundsService } from './top-up-refunds.service';
import { AdminTopUpsQuery, TopUpDto, TopUpRefundDto, TopUpsQuery } from './top-ups.dto';
import { TopUpsService } from './top-ups.service';
import { TopUpView, WalletOptionsView } from './top-ups.view';

@Controller('v1/wallet')
export class TopUpsController {
  constructor(private readonly topUps: TopUpsService) {}

  @Get('options')
  @For('user')
  @Route({ summary: 'Whether the caller can top up, and be paid out', returns: WalletOptionsView })
  options(@User() { userId }: Caller) {
    return this.topUps.optionsOf(userId);
  }

  @Post('top-ups')
  @For('user')
  @Batched()
  @Route({
    summary: "Start paying money into the caller's wallet at a provider",
    returns: TopUpView,
    keyed: true,
    refuses: ['not_found', 'blocked', 'limit_reached', 'provider_refused', 'rate_limited'],
  })
  start(
    @Key() key: IdempotencyKey,
    @Body() dto: TopUpDto,
    @Req() { caller, ip, protocol, host }: FastifyRequest,
  ) {
    return this.topUps.start({
      key,
      userId: present(caller).userId,
      dto,
      address: ip,
      origin: `${protocol}://${host}`,
    });
  }

  @Get('top-ups')
  @For('user')
  @Route({ summary: "The caller's top-ups", returns: [TopUpView] })
  list(@User() { userId }: Caller, @Query() query: TopUpsQuery) {
    return this.topUps.list({ ...query, userId }, true);
  }

  @Get('top-ups/:id')
  @For('user')
  @Route({
    summary: "One of the caller's top-ups. If it is open, its provider is asked about it",
    returns: TopUpView,
  })
  find(@User() { userId }: Caller, @IdParam() id: string) {
    return this.topUps.find(id, userId);
  }
}

@Controller('v1/admin/top-ups')
export class AdminTopUpsController {
  constructor(
    private readonly topUps: TopUpsService,
    private readonly refunds: TopUpRefundsService,
  ) {}

  @Get()
  @For('support', 'finance')
  @Route({ summary: 'Top-ups', returns: [TopUpView] })
  list(@Query() query: AdminTopUpsQuery) {
    return this.topUps.list(query);
  }

  @Get(':id')
  @For('support', 'finance')
  @Route({ summary: 'One top-up', returns: TopUpView })
  find(@IdParam() id: string) {
    return this.topUps.find(id);
  }

  @Post(':id/refunds')
  @For('finance')
  @Route({
    summary:
      'Refund what is unspent of a top-up. The answer is a payout, which goes back the way that it came',
    returns: PayoutView,
    keyed: true,
    refuses: ['invalid_state', 'payment_disputed', 'refund_exceeds_payment', 'insufficient_funds'],
  })
  refund(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() { amount }: TopUpRefundDto) {
    return this.refunds.refund(key, id, amount);
  }
}
