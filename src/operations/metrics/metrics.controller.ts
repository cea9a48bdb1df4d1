import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiOkResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { register } from 'prom-client';
import { Journal, partitionOf, PARTITIONS } from '../../gate';
import { For, Route } from '../../platform';
import { ActivityQuery } from './activity.dto';
import { ActivityService } from './activity.service';
import { ActivityView } from './activity.view';
import { backlogOf } from './backlog';
import { processMetrics } from './process-metrics';
import { SharedGauges } from './shared-gauges';

@Controller()
export class MetricsController {
  constructor(
    private readonly activity: ActivityService,
    private readonly journal: Journal,
    private readonly gauges: SharedGauges,
  ) {}

  @Get('metrics')
  @For('admin')
  @Route({ summary: "Metrics in Prometheus's text format", statuses: [] })
  @ApiOkResponse({
    content: { 'text/plain': { schema: { type: 'string' }, example: 'qiang_journal_depth 0' } },
  })
  async metrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const parts = await Promise.all([this.gauges.text(), processMetrics()]);
    reply.type(register.contentType);
    return parts.join('\n');
  }

  @Get('v1/admin/activity')
  @For('operator')
  @Route({ summary: 'Wins and refusals per second, and the backlog', returns: ActivityView })
  async recent(@Query() { saleId, packetId, rainId }: ActivityQuery): Promise<ActivityView> {
    const id = saleId ?? packetId ?? rainId;
    const [backlog, seconds] = await Promise.all([
      backlogOf(this.journal, id ? [partitionOf(id)] : PARTITIONS),
      this.activity.recent(id),
    ]);
    return { backlog, seconds };
  }
}
