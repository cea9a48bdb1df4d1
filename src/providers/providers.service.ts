import { Injectable } from '@nestjs/common';
import { Database } from '../platform';
import { BudgetsService } from './budgets/budgets.service';
import type { Provider } from './provider';
import { Providers } from './providers';
import type { AdminProviderView, ProviderView, TroubledTaskView } from './providers.view';
import type { ProviderTask } from './tasks/provider-task.entity';
import { ProviderTasksRepository } from './tasks/provider-tasks.repository';

const providerView = ({ name, channels }: Provider): ProviderView => ({
  name,
  channels: Object.keys(channels),
});

function troubledTaskView({ kind, id, tries, trouble, dueAt }: ProviderTask): TroubledTaskView {
  return { kind, id, tries, trouble: trouble ?? '', dueAt };
}

@Injectable()
export class ProvidersService {
  constructor(
    private readonly database: Database,
    private readonly providers: Providers,
    private readonly budgets: BudgetsService,
    private readonly tasks: ProviderTasksRepository,
  ) {}

  list(): ProviderView[] {
    return this.providers.all.map(providerView);
  }

  listWithTasks(): Promise<AdminProviderView[]> {
    return this.database.session(async (sql) => {
      const views: AdminProviderView[] = [];
      for (const provider of this.providers.all) {
        const { due, troubled } = await this.tasks.counts(sql, provider.name);
        const tasks = troubled > 0 ? await this.tasks.troubled(sql, provider.name) : [];
        views.push({
          ...providerView(provider),
          hasStatements: provider.statements !== undefined,
          rateLimit: provider.rate,
          rate: Math.floor(await this.budgets.rateOf(sql, provider)),
          dueTasks: due,
          troubledTasks: troubled,
          troubles: tasks.map(troubledTaskView),
        });
      }
      return views;
    });
  }
}
