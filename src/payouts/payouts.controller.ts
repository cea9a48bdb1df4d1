import { Body, Controller, Delete, Get, Post, Put, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import {
  Batched,
  Configured,
  EmptyBody,
  For,
  type IdempotencyKey,
  IdParam,
  Key,
  Route,
  UserIdParam,
} from '../platform';
import { PayeesService } from './payees.service';
import { AdminPayoutsQuery, PayeeDto, PayoutDto, PayoutsQuery } from './payouts.dto';
import { PayoutsService } from './payouts.service';
import { PayeeView, PayoutView } from './payouts.view';

@Controller('v1/wallet/payouts')
export class PayoutsController {
  constructor(private readonly payouts: PayoutsService) {}

  @Post()
  @For('user')
  @Batched()
  @Route({
    summary:
      "Pay money out to the caller's payee. It leaves the wallet at once, and returns if the payout fails",
    returns: PayoutView,
    keyed: true,
    refuses: [
      'not_found',
      'blocked',
      'payee_required',
      'paused',
      'insufficient_funds',
      'not_withdrawable',
      'limit_reached',
      'rate_limited',
    ],
  })
  request(@Key() key: IdempotencyKey, @User() { userId }: Caller, @Body() { amount }: PayoutDto) {
    return this.payouts.request({ key, userId, amount });
  }

  @Get()
  @For('user')
  @Route({ summary: "The caller's payouts", returns: [PayoutView] })
  list(@User() { userId }: Caller, @Query() query: PayoutsQuery) {
    return this.payouts.listOwn({ ...query, userId });
  }

  @Get(':id')
  @For('user')
  @Route({ summary: "One of the caller's payouts", returns: PayoutView })
  find(@User() { userId }: Caller, @IdParam() id: string) {
    return this.payouts.findOwn(id, userId);
  }
}

@Controller('v1/admin/payouts')
export class AdminPayoutsController {
  constructor(private readonly payouts: PayoutsService) {}

  @Get()
  @For('support', 'finance')
  @Route({ summary: 'Payouts. Those with the status in_review wait for an operator', returns: [PayoutView] })
  list(@Query() query: AdminPayoutsQuery) {
    return this.payouts.list(query);
  }

  @Get(':id')
  @For('support', 'finance')
  @Route({ summary: 'One payout', returns: PayoutView })
  find(@IdParam() id: string) {
    return this.payouts.find(id);
  }

  @Post(':id/approve')
  @For('finance')
  @Route({
    summary: 'Let a payout in review go, or try a pending one again now',
    returns: PayoutView,
    refuses: ['invalid_state'],
  })
  approve(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.payouts.approve(id);
  }

  @Post(':id/reject')
  @For('finance')
  @Route({
    summary:
      'Stop a payout, and return its money to the wallet. It stays pending while a request may be on its way',
    returns: PayoutView,
    refuses: ['invalid_state', 'paused'],
  })
  reject(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.payouts.reject(id);
  }
}

@Controller('v1/admin/wallets/:userId/payee')
export class PayeesController {
  constructor(private readonly payees: PayeesService) {}

  @Put()
  @For('finance')
  @Batched()
  @Configured({ loggedFields: ['provider'] })
  @Route({ summary: "Say where a user's later payouts go", returns: PayeeView, refuses: ['account_taken'] })
  set(@UserIdParam() userId: string, @Body() dto: PayeeDto, @Req() { logAction }: FastifyRequest) {
    return this.payees.set(userId, dto, logAction);
  }

  @Get()
  @For('support', 'finance')
  @Route({ summary: "Where a user's payouts go", returns: PayeeView, refuses: ['not_found'] })
  find(@UserIdParam() userId: string) {
    return this.payees.find(userId);
  }

  @Delete()
  @For('finance')
  @Route({ summary: "Forget a user's payee, which frees the account for another user", statuses: [204] })
  remove(@UserIdParam() userId: string) {
    return this.payees.remove(userId);
  }
}
