import { Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { attemptOf, TakesAttempt } from '../gate';
import { FastRoute, For, IdParam, LimitQuery, PageQuery, Route } from '../platform';
import { RainLookupsService } from './rain-lookups.service';
import { TapDto } from './rains.dto';
import { PublicRainView, TapView, WinView } from './rains.view';
import { TapsService } from './taps.service';

@Controller('v1/rains/:id')
export class RainsController {
  constructor(
    private readonly taps: TapsService,
    private readonly lookups: RainLookupsService,
  ) {}

  @Get()
  @For('anyone')
  @Route({ summary: "A rain with its rounds, and the server's time", returns: PublicRainView, long: true })
  find(@IdParam() id: string) {
    return this.lookups.publicRain(id);
  }

  @Post('taps')
  @For('user')
  @FastRoute(TapDto)
  @TakesAttempt('tap')
  @Route({
    summary: 'Tap a falling packet',
    returns: TapView,
    statuses: [201, 200, 202],
    refuses: [
      'not_eligible',
      'not_started',
      'ended',
      'paused',
      'blocked',
      'challenge_required',
      'challenge_failed',
      'invalid_state',
    ],
  })
  tap(@Req() request: FastifyRequest) {
    return this.taps.tap(attemptOf(request, TapDto), request);
  }

  @Get('wins')
  @For('user')
  @Route({ summary: "The caller's wins in a rain", returns: [WinView] })
  listWins(@User() { userId }: Caller, @IdParam() id: string, @Query() query: PageQuery) {
    return this.lookups.winsOf(id, { ...query, userId }, { withCoupons: true });
  }

  @Get('luckiest')
  @For('user')
  @Route({ summary: "A rain's largest shares, for its sender", returns: [WinView], refuses: ['forbidden'] })
  listLuckiest(@User() { userId }: Caller, @IdParam() id: string, @Query() query: LimitQuery) {
    return this.lookups.luckiest(id, query, userId);
  }
}
