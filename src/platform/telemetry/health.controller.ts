import { Controller, Get } from '@nestjs/common';
import { Database } from '../database/database';
import { Durability } from '../database/durability';
import { Answer } from '../http/answer';
import { For } from '../http/callers';
import { Route } from '../http/route';
import { RedisProof } from '../redis/proof';
import { LivenessView, ReadinessView } from './health.view';

@Controller('health')
export class HealthController {
  private probing?: Promise<ReadinessView>;

  constructor(
    private readonly database: Database,
    private readonly durability: Durability,
    private readonly redis: RedisProof,
  ) {}

  @Get('live')
  @For('anyone')
  @Route({ summary: 'Whether the process runs', returns: LivenessView })
  live(): LivenessView {
    return { status: 'ok' };
  }

  /** With one server away the process still serves, so a load balancer must not take it out. */
  @Get('ready')
  @For('anyone')
  @Route({ summary: 'Whether MySQL and Redis answer', returns: ReadinessView, statuses: [200, 503] })
  async ready(): Promise<Answer<ReadinessView>> {
    // Callers share the probe in flight, or a flood of them would take every connection of the pool.
    const view = await (this.probing ??= this.probe().finally(() => (this.probing = undefined)));
    return new Answer(view.status === 'down' ? 503 : 200, view);
  }

  private async probe(): Promise<ReadinessView> {
    const [mysql, flaw] = await Promise.all([stateOf(this.database.probe()), this.redis.findFlaw()]);
    const redis = flaw ? 'down' : 'up';
    const status = mysql !== redis ? 'degraded' : mysql === 'up' ? 'ok' : 'down';
    return { status, mysql, mysqlCause: this.durability.risk, redis, redisCause: flaw?.summary };
  }
}

function stateOf(probe: Promise<unknown>): Promise<'up' | 'down'> {
  return probe.then(
    () => 'up',
    () => 'down',
  );
}
