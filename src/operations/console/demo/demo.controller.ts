import { Body, Controller, Get, HttpCode, Post, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { PacketsService } from '../../../packets';
import { For, IdParam, JsonBody, optionalKeyOf, Refusal } from '../../../platform';
import { PromotionsService } from '../../../promotions';
import { RainsService } from '../../../rains';
import { SalesService } from '../../../seckill';
import { Crowd } from './crowd';
import { WordingDto } from './demo.dto';
import { DemoHost } from './demo-host';

const NEWEST = { limit: 500 };

@ApiExcludeController()
@Controller('demo/api')
export class DemoController {
  constructor(
    private readonly host: DemoHost,
    private readonly crowd: Crowd,
    private readonly sales: SalesService,
    private readonly promotions: PromotionsService,
    private readonly packets: PacketsService,
    private readonly rains: RainsService,
  ) {}

  /** What any visitor can still open or catch. Sales have a public list of their own. */
  @Get('live')
  @For('anyone')
  async listLive() {
    const [packets, rains] = await Promise.all([this.packets.list(NEWEST), this.rains.list(NEWEST)]);
    const forAll = packets.items.filter(({ group, recipients }) => !group && !recipients?.length);
    const toOpen = forAll.filter(({ status }) => status === 'open' || status === 'scheduled');
    const toCatch = rains.items.filter(({ status, group }) => status !== 'ended' && !group);
    return [
      ...toOpen.map(({ id }) => ({ kind: 'packets', id })),
      ...toCatch.map(({ id }) => ({ kind: 'rains', id })),
    ];
  }

  @Post('visitors')
  @For('anyone')
  welcome() {
    return this.host.welcome();
  }

  @Post('packets')
  @For('anyone')
  @JsonBody(WordingDto)
  sendPacket(@Body() { text }: WordingDto, @Req() request: FastifyRequest) {
    return this.host.sendPacket(text, optionalKeyOf(request));
  }

  @Post('sales')
  @For('anyone')
  @JsonBody(WordingDto)
  startSale(@Body() { text }: WordingDto, @Req() request: FastifyRequest) {
    return this.host.startSale(text, optionalKeyOf(request));
  }

  @Post('lines')
  @For('anyone')
  @JsonBody(WordingDto)
  startLine(@Body() { text }: WordingDto, @Req() request: FastifyRequest) {
    return this.host.startLine(text, optionalKeyOf(request));
  }

  @Post('promotions')
  @For('anyone')
  @JsonBody(WordingDto)
  startDrop(@Body() { text }: WordingDto, @Req() request: FastifyRequest) {
    return this.host.startDrop(text, optionalKeyOf(request));
  }

  @Post('raffles')
  @For('anyone')
  @JsonBody(WordingDto)
  startRaffle(@Body() { text }: WordingDto, @Req() request: FastifyRequest) {
    return this.host.startRaffle(text, optionalKeyOf(request));
  }

  @Post('rains')
  @For('anyone')
  @JsonBody(WordingDto)
  startRain(@Body() { text }: WordingDto, @Req() request: FastifyRequest) {
    return this.host.startRain(text, optionalKeyOf(request));
  }

  @Post('rains/:id/crowd')
  @For('anyone')
  @HttpCode(202)
  async crowdAtRain(@IdParam() id: string) {
    const rain = await this.rains.find(id);
    if (rain instanceof Refusal) return rain;
    const round = rain.rounds.find(({ status }) => status !== 'ended')?.round ?? 1;
    return this.crowd.posting(`/v1/rains/${id}/taps`, { round, tap: 1 });
  }

  @Post('packets/:id/crowd')
  @For('anyone')
  @HttpCode(202)
  crowdAtPacket(@IdParam() id: string) {
    return this.crowd.posting(`/v1/packets/${id}/claims`);
  }

  @Post('sales/:id/crowd')
  @For('anyone')
  @HttpCode(202)
  async crowdAtSale(@IdParam() id: string) {
    const sale = await this.sales.find(id);
    if (sale instanceof Refusal) return sale;
    // Nobody in a raffle's crowd pays, so their offers lapse and move down the ranks.
    return sale.raffle ? this.crowd.posting(`/v1/sales/${id}/tickets`) : this.crowd.atSales([sale]);
  }

  @Post('promotions/:id/crowd')
  @For('anyone')
  @HttpCode(202)
  async crowdAtDrop(@IdParam() id: string) {
    const promotion = await this.promotions.find(id);
    return promotion instanceof Refusal ? promotion : this.crowd.atSales(promotion.sales);
  }
}
