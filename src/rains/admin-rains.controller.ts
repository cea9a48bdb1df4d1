import { Body, Controller, Get, Param, Patch, Post, Put, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { OwnBulkhead } from '../access';
import {
  EmptyBody,
  FileBody,
  For,
  type IdempotencyKey,
  IdParam,
  Key,
  LimitQuery,
  PeriodQuery,
  Refusal,
  Route,
} from '../platform';
import { MAX_LIST_BYTES } from './coupon-list';
import { RainLookupsService } from './rain-lookups.service';
import { CreateRainDto, EditRainDto, RoundDto, WinsQuery } from './rains.dto';
import { RainsService } from './rains.service';
import { RainView, WinView } from './rains.view';
import { RoundClosingCron } from './round-closing.cron';

@Controller('v1/admin/rains')
export class AdminRainsController {
  constructor(
    private readonly rains: RainsService,
    private readonly lookups: RainLookupsService,
    private readonly closing: RoundClosingCron,
  ) {}

  @Post()
  @For('finance')
  @OwnBulkhead()
  @Route({
    summary: "Create a rain, whose whole budget leaves the sender's wallet",
    returns: RainView,
    keyed: true,
    refuses: ['insufficient_funds', 'not_withdrawable'],
  })
  create(@Key() key: IdempotencyKey, @Body() dto: CreateRainDto) {
    return this.rains.create(key, dto);
  }

  @Get()
  @For('support', 'finance')
  @Route({ summary: 'All rains', returns: [RainView] })
  list(@Query() query: PeriodQuery) {
    return this.rains.list(query);
  }

  @Get(':id')
  @For('support', 'finance')
  @Route({ summary: 'Any rain, with what has been won', returns: RainView })
  find(@IdParam() id: string) {
    return this.rains.find(id);
  }

  @Patch(':id')
  @For('finance')
  @OwnBulkhead()
  @Route({
    summary: "Change a rain's odds, limits or challenge, or rounds that have not begun",
    returns: RainView,
    refuses: ['insufficient_funds', 'not_withdrawable'],
  })
  edit(@IdParam() id: string, @Body() dto: EditRainDto) {
    return this.rains.edit(id, dto);
  }

  @Put(':id/rounds/:round/prizes/:prize/coupons')
  @For('finance')
  @OwnBulkhead()
  @FileBody('text/plain', MAX_LIST_BYTES, 'TEA-7KQ2\nTEA-M4XD\n')
  @Route({
    summary: "Give the round's nth prize a coupon code for each of its wins, one to a line",
    returns: RainView,
    refuses: ['invalid_state', 'too_large'],
  })
  setCoupons(
    @IdParam() id: string,
    @Param('round') round: string,
    @Param('prize') prize: string,
    @Req() { body = Buffer.alloc(0) }: FastifyRequest<{ Body?: Buffer }>,
  ) {
    return this.rains.setCoupons(id, Number(round), Number(prize), body);
  }

  @Post(':id/pause')
  @For('finance')
  @OwnBulkhead()
  @Route({ summary: "Pause a rain. Its rounds' clocks run on", returns: RainView })
  pause(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.rains.setPaused(id, true);
  }

  @Post(':id/resume')
  @For('finance')
  @OwnBulkhead()
  @Route({ summary: 'Resume a rain', returns: RainView })
  resume(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.rains.setPaused(id, false);
  }

  @Post(':id/rounds')
  @For('finance')
  @OwnBulkhead()
  @Route({
    summary: "Add a round, whose budget leaves the sender's wallet",
    returns: RainView,
    keyed: true,
    refuses: ['insufficient_funds', 'not_withdrawable', 'invalid_state'],
  })
  addRound(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() dto: RoundDto) {
    return this.rains.addRound(key, id, dto);
  }

  @Post(':id/rounds/:round/end')
  @For('finance')
  @OwnBulkhead()
  @Route({ summary: 'End a round now and refund its remainder', returns: RainView })
  async endRound(@IdParam() rainId: string, @Param('round') number: string, @Body() _: EmptyBody) {
    const round = Number(number);
    const ended = await this.rains.endRound(rainId, round);
    if (ended instanceof Refusal) return ended;
    await this.closing.close([{ rainId, round }]).get(rainId);
    return this.rains.find(rainId);
  }

  @Get(':id/wins')
  @For('support', 'finance')
  @Route({ summary: "A rain's wins", returns: [WinView] })
  listWins(@IdParam() id: string, @Query() query: WinsQuery) {
    return this.lookups.winsOf(id, query);
  }

  @Get(':id/luckiest')
  @For('support', 'finance')
  @Route({ summary: "Any rain's largest shares", returns: [WinView] })
  listLuckiest(@IdParam() id: string, @Query() query: LimitQuery) {
    return this.lookups.luckiest(id, query);
  }
}
