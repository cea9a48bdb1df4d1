import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { PacketsModule } from '../../../packets';
import { PayoutsModule } from '../../../payouts';
import { type Settings, SETTINGS } from '../../../platform';
import { PromotionsModule } from '../../../promotions';
import { RainsModule } from '../../../rains';
import { SeckillModule } from '../../../seckill';
import { WalletsModule } from '../../../wallets';
import { site } from '../site';
import { Crowd } from './crowd';
import { DemoHost } from './demo-host';
import { DemoController } from './demo.controller';

/** Hands out tokens and money to whoever asks, so only `qiang dev` loads it. */
@Module({
  imports: [PacketsModule, PayoutsModule, PromotionsModule, RainsModule, SeckillModule, WalletsModule],
  controllers: [DemoController],
  providers: [Crowd, DemoHost],
})
export class DemoModule implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().register(site('demo', this.settings.currency));
  }
}
