import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { Counter } from 'prom-client';
import {
  currentSpan,
  during,
  invalid,
  Outage,
  present,
  type Result,
  SETTINGS,
  type Settings,
} from '../platform';
import { adaptersFor } from './adapters';
import { BudgetsService } from './budgets/budgets.service';
import { type Notice, type Provider, ProviderBusy, safeWordsFor, TooManyCalls } from './provider';

const calls = new Counter({
  name: 'qiang_provider_calls_total',
  help: 'Calls to payment providers, by whether a usable answer came, none, or a 429 (limited).',
  labelNames: ['provider', 'operation', 'outcome'],
});

/** Acts on a notification, and returns whether it was its own. */
type Listener = (provider: string, notice: NonNullable<Notice>) => Promise<boolean>;

/** The providers that are on. Every call to one goes through here, and never inside a transaction. */
@Injectable()
export class Providers implements OnModuleInit {
  private readonly byName = new Map<string, Provider>();
  private readonly listeners: Listener[] = [];

  constructor(
    private readonly budgets: BudgetsService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    for (const adapter of adaptersFor(this.settings))
      this.add(await adapter.open(() => this.budgets.pace(present(this.find(adapter.name)))));
  }

  get all(): Provider[] {
    return [...this.byName.values()];
  }

  add(provider: Provider): void {
    this.byName.set(provider.name, provider);
  }

  find(name: string): Provider | undefined {
    return this.byName.get(name);
  }

  /** For the notifications that are not about an order. */
  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Returns whether a listener has acted on it. */
  async tell(provider: string, notice: NonNullable<Notice>): Promise<boolean> {
    for (const listener of this.listeners) if (await listener(provider, notice)) return true;
    return false;
  }

  /** Like `find`, but an unknown name is a validation error that lists the choices. */
  chosen(name: string): Result<Provider> {
    const choices = [...this.byName.keys()].join(', ');
    const message = choices ? `must be one of ${choices}` : 'must be a provider that is set up, and none is';
    return this.find(name) ?? invalid('provider', 'not_a_choice', message, { choices });
  }

  /** The providers that are likely to refuse so small a total, with the least that each takes. */
  minimumsAbove(amount: number): { provider: string; minimum: number }[] {
    return this.all
      .map(({ name: provider, minimumAmount: minimum = 0 }) => ({ provider, minimum }))
      .filter(({ minimum }) => amount > 0 && amount < minimum);
  }

  /** Calls a provider and counts the call. Any failure is thrown as an `Outage` that is safe to log. */
  async ask<T>(name: string, operation: string, call: (provider: Provider) => Promise<T>): Promise<T> {
    const provider = this.find(name);
    if (!provider) throw new Outage(`${name} is not set up in this process`);
    const count = (outcome: string) => calls.inc({ provider: name, operation, outcome });
    try {
      const answer = await during(currentSpan()?.child(`${name} ${operation}`, 'client'), () =>
        call(provider),
      );
      count('answered');
      return answer;
    } catch (error) {
      if (error instanceof ProviderBusy) throw error;
      count(error instanceof TooManyCalls ? 'limited' : 'failed');
      if (error instanceof Outage) throw error;
      const message = `${name} failed to ${operation}: ${safeWordsFor(error)}`;
      if (!(error instanceof TooManyCalls)) throw new Outage(message);
      await this.budgets.slowDown(provider);
      throw new ProviderBusy(message);
    }
  }

  /** Keeps to a provider's own limit on refunds. One that finds no room is told when to come back. */
  async paceRefund(name: string): Promise<void> {
    const rate = this.find(name)?.refundLimit?.rate;
    if (rate === undefined) return;
    const limit = { name: `${name} refunds`, rate };
    await this.budgets.pace(limit).catch(async ({ message, waitMs }: ProviderBusy) => {
      throw new ProviderBusy(message, waitMs + (await this.budgets.takeTurn(limit)));
    });
  }
}
