import { BullModule, BullRegistrar } from '@nestjs/bullmq';
import { type DynamicModule, Inject, Module, type OnApplicationBootstrap } from '@nestjs/common';
import { ScheduleModule } from '@nestjs/schedule';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { Batching } from './batching/batching';
import { RowWaits } from './batching/row-waits';
import { Chores } from './chores/chores';
import { present } from './collections';
import { type Role, ROLE } from './config/role';
import { type Settings, SETTINGS } from './config/settings';
import { Clock } from './database/clock';
import { connectToServe, dataSourceOptions } from './database/data-source';
import { Database } from './database/database';
import { Durability } from './database/durability';
import { Hold } from './database/hold';
import { StoredCurrency } from './database/stored-currency';
import { FastLane } from './http/fast-route';
import { Idempotency } from './idempotency/idempotency';
import { UsedKey } from './idempotency/used-key.entity';
import { KEY_PREFIX, keyPrefixOf } from './redis/key-prefix';
import { RedisProof } from './redis/proof';
import { Redis } from './redis/redis';
import { Subscriber } from './redis/subscriber';
import { HealthController } from './telemetry/health.controller';

@Module({})
export class PlatformModule implements OnApplicationBootstrap {
  static forRoot(settings: Settings, role: Role): DynamicModule {
    const providers = [
      { provide: SETTINGS, useValue: settings },
      { provide: ROLE, useValue: role },
      { provide: KEY_PREFIX, inject: [DataSource, SETTINGS], useFactory: keyPrefixOf },
      Clock,
      Durability,
      Database,
      Hold,
      StoredCurrency,
      Redis,
      Subscriber,
      RedisProof,
      RowWaits,
      Batching,
      Chores,
      Idempotency,
      FastLane,
    ];
    return {
      module: PlatformModule,
      global: true,
      imports: [
        TypeOrmModule.forRootAsync({
          useFactory: () => ({
            ...dataSourceOptions(settings),
            autoLoadEntities: true,
            toRetry: () => false,
          }),
          dataSourceFactory: (options) => connectToServe(present(options)),
        }),
        TypeOrmModule.forFeature([UsedKey]),
        BullModule.forRootAsync({
          inject: [Redis],
          // The hash tag keeps a queue's keys on one cluster node.
          useFactory: (redis: Redis) => ({
            connection: redis.open('patient'),
            prefix: redis.key('queues', 'bull'),
          }),
          extraOptions: { manualRegistration: true },
        }),
        // Without this module `@Cron` does nothing, which is what keeps cron providers to the workers.
        ...(role === 'api' ? [] : [ScheduleModule.forRoot()]),
      ],
      controllers: [HealthController],
      providers,
      exports: providers,
    };
  }

  constructor(
    @Inject(ROLE) private readonly role: Role,
    private readonly processors: BullRegistrar,
  ) {}

  onApplicationBootstrap(): void {
    if (this.role !== 'api') this.processors.register();
  }
}
