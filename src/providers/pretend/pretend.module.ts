import { type DynamicModule, Module } from '@nestjs/common';
import { Providers } from '../providers';
import { ProvidersModule } from '../providers.module';
import { PretendProvider } from './pretend';
import { PretendTrades } from './pretend-trades';
import { PretendController } from './pretend.controller';

/** Anyone can pay with it for nothing, so only `qiang dev` loads it. */
@Module({ imports: [ProvidersModule], controllers: [PretendController], providers: [PretendProvider] })
export class PretendModule {
  constructor(providers: Providers, pretend: PretendProvider) {
    providers.add(pretend);
  }

  static storingIn(directory: string): DynamicModule {
    const trades = { provide: PretendTrades, useValue: new PretendTrades(directory) };
    return { module: PretendModule, providers: [trades] };
  }
}
