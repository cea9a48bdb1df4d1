import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { Counter } from 'prom-client';
import { invalid, Outage, type Result, type Settings, SETTINGS } from '../platform';
import { type Provider, ProviderError } from './provider';

const calls = new Counter({
  name: 'qiang_provider_calls_total',
  help: 'Calls to payment providers, by whether a usable answer came.',
  labelNames: ['provider', 'operation', 'outcome'],
});

/** The providers that are on. Every call to one goes through here, and never inside a transaction. */
@Injectable()
export class Providers implements OnModuleInit {
  private readonly byName = new Map<string, Provider>();

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  /** An SDK takes time and memory, so it is loaded only if it is used. */
  async onModuleInit(): Promise<void> {
    const { settings } = this;
    if (settings.stripeSecretKey) this.add(new (await import('./stripe/stripe.js')).StripeProvider(settings));
    if (settings.wechatpayAppId)
      this.add(new (await import('./wechatpay/wechatpay.js')).WechatPayProvider(settings));
    if (settings.alipayAppId) this.add(new (await import('./alipay/alipay.js')).AlipayProvider(settings));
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

  /** Like `find`, but an unknown name is a validation error that lists the choices. */
  chosen(name: string): Result<Provider> {
    const choices = [...this.byName.keys()].join(', ');
    const message = choices ? `must be one of ${choices}` : 'must be a provider that is set up, and none is';
    return this.find(name) ?? invalid('provider', 'not_a_choice', message, { choices });
  }

  /** Calls a provider and counts the call. Any failure is thrown as an `Outage` that is safe to log. */
  async ask<T>(name: string, operation: string, call: (provider: Provider) => Promise<T>): Promise<T> {
    const provider = this.find(name);
    if (!provider) throw new Outage(`${name} is not set up in this process`);
    try {
      const answer = await call(provider);
      calls.inc({ provider: name, operation, outcome: 'answered' });
      return answer;
    } catch (error) {
      calls.inc({ provider: name, operation, outcome: 'failed' });
      throw error instanceof Outage
        ? error
        : new Outage(`${name} failed to ${operation}: ${safeWordsFor(error)}`);
    }
  }
}

function safeWordsFor(error: unknown): string {
  if (error instanceof ProviderError) return error.message;
  const { code, type, name, statusCode } = error as Partial<Record<string, string | number>>;
  return [code ?? type ?? name, statusCode].filter(Boolean).join(' ');
}
