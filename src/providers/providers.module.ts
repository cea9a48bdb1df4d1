import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { BudgetRow } from './budgets/budget';
import { BudgetsRepository } from './budgets/budgets.repository';
import { BudgetsService } from './budgets/budgets.service';
import { Providers } from './providers';
import { ProvidersController } from './providers.controller';
import { ProvidersService } from './providers.service';
import { ProviderTask } from './tasks/provider-task.entity';
import { PROVIDER_QUEUE, ProviderTasks } from './tasks/provider-tasks.processor';
import { ProviderTasksRepository } from './tasks/provider-tasks.repository';

@Module({
  imports: [
    TypeOrmModule.forFeature([BudgetRow, ProviderTask]),
    BullModule.registerQueue({ name: PROVIDER_QUEUE }),
  ],
  controllers: [ProvidersController],
  providers: [
    BudgetsRepository,
    BudgetsService,
    Providers,
    ProvidersService,
    ProviderTasks,
    ProviderTasksRepository,
  ],
  exports: [BudgetsService, Providers, ProvidersService, ProviderTasks, ProviderTasksRepository],
})
export class ProvidersModule {}
