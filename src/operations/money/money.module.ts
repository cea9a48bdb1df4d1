import { Module } from '@nestjs/common';
import { ProvidersModule } from '../../providers';
import { StatementsModule } from '../../reconciliation';
import { MoneyController } from './money.controller';
import { MoneyReport } from './money.report';
import { MoneyRepository } from './money.repository';

@Module({
  imports: [ProvidersModule, StatementsModule],
  controllers: [MoneyController],
  providers: [MoneyReport, MoneyRepository],
})
export class MoneyModule {}
