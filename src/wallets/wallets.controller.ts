import { Body, Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import {
  Batched,
  For,
  type IdempotencyKey,
  Key,
  NumberedPageQuery,
  NumberedPeriodQuery,
  Route,
  UserIdParam,
} from '../platform';
import { TransfersService } from './transfers.service';
import { TransferDto } from './wallets.dto';
import { WalletsService } from './wallets.service';
import { EntryView, WalletView } from './wallets.view';

@Controller('v1/wallet')
export class WalletController {
  constructor(private readonly wallets: WalletsService) {}

  @Get()
  @For('user')
  @Route({ summary: "The caller's wallet", returns: WalletView })
  find(@User() caller: Caller) {
    return this.wallets.find(caller.userId);
  }

  @Get('entries')
  @For('user')
  @Route({ summary: "The caller's statement", returns: [EntryView] })
  statement(@User() caller: Caller, @Query() query: NumberedPageQuery) {
    return this.wallets.statement(caller.userId, query);
  }
}

@Controller('v1/admin/wallets/:userId')
export class AdminWalletsController {
  constructor(
    private readonly wallets: WalletsService,
    private readonly transfers: TransfersService,
  ) {}

  @Get()
  @For('support', 'finance')
  @Route({ summary: "A user's wallet", returns: WalletView })
  find(@UserIdParam() userId: string) {
    return this.wallets.find(userId);
  }

  @Get('entries')
  @For('support', 'finance')
  @Route({ summary: "A user's statement", returns: [EntryView] })
  statement(@UserIdParam() userId: string, @Query() query: NumberedPeriodQuery) {
    return this.wallets.statement(userId, query);
  }

  @Post('deposits')
  @For('finance')
  @Batched()
  @Route({ summary: 'Put money that the host has taken into a wallet', returns: EntryView, keyed: true })
  deposit(
    @Key() key: IdempotencyKey,
    @UserIdParam() userId: string,
    @Body() dto: TransferDto,
    @Req() { logAction }: FastifyRequest,
  ) {
    return this.transfers.deposit({ key, userId, dto, logAction });
  }

  @Post('withdrawals')
  @For('finance')
  @Batched()
  @Route({
    summary: 'Take money out of a wallet, for the host to pay out',
    returns: EntryView,
    keyed: true,
    refuses: ['insufficient_funds', 'not_withdrawable'],
  })
  withdraw(
    @Key() key: IdempotencyKey,
    @UserIdParam() userId: string,
    @Body() dto: TransferDto,
    @Req() { logAction }: FastifyRequest,
  ) {
    return this.transfers.withdraw({ key, userId, dto, logAction });
  }
}
