import { type DynamicModule, Module } from '@nestjs/common';
import { AccessModule } from './access';
import { ConsoleModule, DemoModule } from './console';
import { EventsModule } from './events';
import { MetricsModule } from './metrics';
import { OperatorsModule } from './operators';
import { OrdersModule } from './orders';
import { PacketsModule } from './packets';
import { PaymentsModule } from './payments';
import { PlatformModule, type Role, type Settings } from './platform';
import { ReconciliationModule } from './reconciliation';
import { RefundsModule } from './refunds';
import { SeckillModule } from './seckill';
import { SpreadsheetsModule } from './spreadsheets';
import { WalletsModule } from './wallets';

export interface AppOptions {
  role: Role;
  /** Whether to serve the demo, which hands out tokens and money. Only `qiang dev` does. */
  demo?: boolean;
}

@Module({})
export class AppModule {
  static forRoot(settings: Settings, { role, demo }: AppOptions): DynamicModule {
    return {
      module: AppModule,
      imports: [
        PlatformModule.forRoot(settings, role),
        AccessModule,
        OperatorsModule,
        EventsModule,
        WalletsModule,
        PacketsModule,
        SeckillModule,
        OrdersModule,
        RefundsModule,
        PaymentsModule,
        ReconciliationModule,
        SpreadsheetsModule,
        MetricsModule,
        ...(role === 'worker' ? [] : [ConsoleModule]),
        ...(demo ? [DemoModule] : []),
      ],
    };
  }
}
