import { type DynamicModule, Module, type OnModuleInit } from '@nestjs/common';
import { AccessModule } from './access';
import { CheckoutsModule } from './checkouts';
import { EventsModule } from './events';
import { GateModule } from './gate';
import { ConsoleModule, DemoModule } from './operations/console';
import { MetricsModule } from './operations/metrics';
import { OperatorsModule } from './operations/operators';
import { ReportsModule } from './operations/reports';
import { RetentionModule } from './operations/retention';
import { SpreadsheetsModule } from './operations/spreadsheets';
import { UsersModule } from './operations/users';
import { OrdersModule } from './orders';
import { PacketsModule } from './packets';
import { PaymentsModule } from './payments';
import { PlatformModule, type Role, type Settings, StoredCurrency } from './platform';
import { PromotionsModule } from './promotions';
import { PretendModule, ProvidersModule } from './providers';
import { RafflesModule } from './raffles';
import { RainsModule } from './rains';
import { ReconciliationModule, StatementsModule } from './reconciliation';
import { RefundsModule } from './refunds';
import { SeckillModule } from './seckill';
import { WalletsModule } from './wallets';

export interface AppOptions {
  role: Role;
  /** Whether to serve the demo and the pretend provider, which hand out tokens and money. Only `qiang dev` does. */
  demo?: boolean;
}

@Module({})
export class AppModule implements OnModuleInit {
  constructor(private readonly currency: StoredCurrency) {}

  /** By now no worker has started. */
  async onModuleInit(): Promise<void> {
    await this.currency.requireSame();
  }

  static forRoot(settings: Settings, { role, demo }: AppOptions): DynamicModule {
    return {
      module: AppModule,
      imports: [
        PlatformModule.forRoot(settings, role),
        AccessModule,
        GateModule,
        OperatorsModule,
        EventsModule,
        WalletsModule,
        PacketsModule,
        SeckillModule,
        OrdersModule,
        PromotionsModule,
        RafflesModule,
        RefundsModule,
        RainsModule,
        PaymentsModule,
        ProvidersModule,
        CheckoutsModule,
        ReconciliationModule,
        StatementsModule,
        SpreadsheetsModule,
        ReportsModule,
        UsersModule,
        RetentionModule,
        MetricsModule,
        ...(role === 'worker' ? [] : [ConsoleModule]),
        ...(demo ? [DemoModule, PretendModule] : []),
      ],
    };
  }
}
