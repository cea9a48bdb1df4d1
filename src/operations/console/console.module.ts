import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { DiscoveryModule, DiscoveryService, HttpAdapterHost } from '@nestjs/core';
import { Queue } from 'bullmq';
import type { FastifyInstance } from 'fastify';
import { type Settings, SETTINGS } from '../../platform';
import { BoardPasses } from './board-passes';
import { BoardPassesController } from './board-passes.controller';
import { elementsFile } from './elements/elements-file';
import { InfoController } from './elements/info.controller';
import { queueBoard } from './queue-board';
import { site } from './site';

@Module({
  imports: [DiscoveryModule],
  controllers: [BoardPassesController, InfoController],
  providers: [BoardPasses],
})
export class ConsoleModule implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly discovery: DiscoveryService,
    private readonly passes: BoardPasses,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    const queues = this.discovery
      .getProviders()
      .map(({ instance }): unknown => instance)
      .filter((instance): instance is Queue => instance instanceof Queue);
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    fastify.register(site('console', this.settings.currency));
    fastify.register(elementsFile);
    fastify.register(queueBoard(queues, this.passes));
  }
}
