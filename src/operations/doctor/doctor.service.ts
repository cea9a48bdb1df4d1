import { Inject, Injectable } from '@nestjs/common';
import { Database, RedisProof, type Settings, SETTINGS } from '../../platform';
import { Providers } from '../../providers';
import type { DoctorView } from './doctor.view';
import { examine } from './examination';

@Injectable()
export class DoctorService {
  private running?: Promise<DoctorView>;

  constructor(
    private readonly database: Database,
    private readonly redis: RedisProof,
    private readonly providers: Providers,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Callers share the examination in flight, so a flood of them does not reach the providers. */
  examine(): Promise<DoctorView> {
    return (this.running ??= examine({
      settings: this.settings,
      checkMysql: () => this.database.examine(),
      checkRedis: () => this.redis.findFlaw().then((flaw) => flaw && Promise.reject(flaw)),
      providers: this.providers.all.map((each) => ({ name: each.name, open: () => Promise.resolve(each) })),
    }).finally(() => (this.running = undefined)));
  }
}
