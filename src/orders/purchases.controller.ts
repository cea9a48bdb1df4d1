import { Controller, Get, Post, Query, Req } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { attemptOf, TakesAttempt } from '../gate';
import { FastRoute, For, IdParam, optionalKeyOf, PageQuery, Route } from '../platform';
import { PurchaseDto } from './orders.dto';
import { PurchaseView } from './orders.view';
import { PurchaseLookupsService } from './purchase-lookups.service';
import { PurchasesService } from './purchases.service';

/** A hook has checked the token and set `request.caller`. A `@FastRoute` skips Nest's pipes and guards. */
@Controller('v1/sales/:id/purchases')
export class PurchasesController {
  constructor(
    private readonly purchases: PurchasesService,
    private readonly lookups: PurchaseLookupsService,
  ) {}

  @Post()
  @For('user')
  @FastRoute(PurchaseDto)
  @TakesAttempt('purchase')
  @ApiHeader({
    name: 'Idempotency-Key',
    required: false,
    description:
      'With the same key, a repeat never orders again, even after the first order was paid or has ended. A free sale with no delivery and a limit above 1 needs one.',
  })
  @Route({
    summary: 'Buy from a sale',
    returns: PurchaseView,
    statuses: [201, 200, 202],
    refuses: [
      'idempotency_key_required',
      'idempotency_key_reused',
      'not_eligible',
      'raffle_only',
      'pass_required',
      'purchase_in_progress',
      'not_started',
      'ended',
      'paused',
      'price_changed',
      'too_many_attempts',
      'limit_reached',
      'sold_out',
      'challenge_required',
      'challenge_failed',
      'blocked',
      'rate_limited',
      'invalid_state',
    ],
  })
  purchase(@Req() request: FastifyRequest) {
    return this.purchases.purchase(attemptOf(request, PurchaseDto), optionalKeyOf(request));
  }

  @Get()
  @For('user')
  @Route({ summary: "The caller's purchases in a sale", returns: [PurchaseView] })
  list(@User() caller: Caller, @IdParam() saleId: string, @Query() query: PageQuery) {
    return this.lookups.list(caller.userId, saleId, query);
  }

  @Get(':purchaseId')
  @For('user')
  @Route({ summary: 'A purchase, for polling', returns: PurchaseView })
  poll(@User() caller: Caller, @IdParam() saleId: string, @IdParam('purchaseId') purchaseId: string) {
    return this.lookups.poll(caller.userId, saleId, purchaseId);
  }
}
