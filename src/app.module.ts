import { type DynamicModule, Module, type OnModuleInit } from '@nestjs/common';
import { AccessModule } from './access';
import { EventsModule } from './events';
import { FEATURES } from './features';
import { GateModule } from './gate';
import { ConsoleModule, DemoModule } from './operations/console';
import { DoctorModule } from './operations/doctor';
import { ExportsModule } from './operations/exports';
import { MetricsModule } from './operations/metrics';
import { MoneyModule } from './operations/money';
import { OperatorsModule } from './operations/operators';
import { RetentionModule } from './operations/retention';
import { SpreadsheetsModule } from './operations/spreadsheets';
import { UsersModule } from './operations/users';
import { PlatformModule, type Role, type Settings, StoredCurrency } from './platform';
import { PretendModule, ProvidersModule } from './providers';
import { AuditModule, ReconciliationModule, StatementsModule } from './reconciliation';

export interface AppOptions {
  role: Role;
  /** Serves the demo and the pretend provider, which hand out tokens and money. Only `qiang dev` does. */
  demo?: { pretendDirectory: string };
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
        ...FEATURES.map(({ module }) => module),
        ProvidersModule,
        AuditModule,
        ReconciliationModule,
        StatementsModule,
        SpreadsheetsModule,
        ExportsModule,
        MoneyModule,
        UsersModule,
        RetentionModule,
        MetricsModule,
        DoctorModule,
        ...(role === 'worker' ? [] : [ConsoleModule]),
        ...(demo ? [DemoModule, PretendModule.storingIn(demo.pretendDirectory)] : []),
      ],
    };
  }
}
