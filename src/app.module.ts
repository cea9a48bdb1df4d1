import { type DynamicModule, Module } from '@nestjs/common';
import { AccessModule } from './access';
import { PlatformModule, type Role, type Settings } from './platform';

export interface AppOptions {
  role: Role;
  /** Whether to serve the demo, which hands out tokens and money. Only `qiang dev` does. */
  demo?: boolean;
}

@Module({})
export class AppModule {
  static forRoot(settings: Settings, { role }: AppOptions): DynamicModule {
    return {
      module: AppModule,
      imports: [PlatformModule.forRoot(settings, role), AccessModule],
    };
  }
}
