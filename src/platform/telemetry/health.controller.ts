import { Controller, Get } from '@nestjs/common';
import { Database } from '../database/database';
import { Answer } from '../http/answer';
import { Route } from '../http/route';
import { Redis } from '../redis/redis';
import { LivenessView, ReadinessView } from './health.view';

const PROBE_TIMEOUT_MS = 1_500;

@Controller('health')
export class HealthController {
  constructor(
    private readonly database: Database,
    private readonly redis: Redis,
  ) {}

  @Get('live')
  @Route({ summary: 'Whether the process runs', returns: LivenessView })
  live(): LivenessView {
    return { status: 'ok' };
  }

  /** With one server away the process still serves, so a load balancer must not take it out. */
  @Get('ready')
  @Route({ summary: 'Whether MySQL and Redis answer', returns: ReadinessView, statuses: [200, 503] })
  async ready(): Promise<Answer<ReadinessView>> {
    const probeKey = this.redis.key('health', 'probe');
    const [mysql, redis] = await Promise.all([
      stateOf(this.database.session((sql) => sql.rows('SELECT 1'), PROBE_TIMEOUT_MS)),
      // A write, because a full or read-only Redis answers PING but admits nobody.
      stateOf(this.redis.call(probeKey, (client) => client.set(probeKey, 1, 'PX', PROBE_TIMEOUT_MS))),
    ]);
    const status = mysql !== redis ? 'degraded' : mysql === 'up' ? 'ok' : 'down';
    return new Answer(status === 'down' ? 503 : 200, { status, mysql, redis });
  }
}

function stateOf(probe: Promise<unknown>): Promise<'up' | 'down'> {
  return probe.then(
    () => 'up',
    () => 'down',
  );
}
