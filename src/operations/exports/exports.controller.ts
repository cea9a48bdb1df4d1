import { Readable } from 'node:stream';
import { Controller, Get, Logger, Param, Query, Res } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { For, Refusal, refuse, Route } from '../../platform';
import { downloadHeaders, ReturnsCsv } from './csv';
import { ExportQuery } from './exports.dto';
import { ExportsService } from './exports.service';
import { REPORTS } from './reports.repository';

const STALLED_CLIENT_MS = 60_000;
const EXPORT_EXAMPLE = 'id,createdAtUtc,…\r\n0t6nq3k2000c41f7a09be35d8216f4b,2030-11-11 02:00:00,…';

@Controller('v1/admin')
export class ExportsController {
  private readonly logger = new Logger('Exports');

  constructor(private readonly exports: ExportsService) {}

  @Get('exports/:report')
  @For('finance')
  @ApiParam({ name: 'report', enum: [...REPORTS.keys()] })
  @ReturnsCsv(EXPORT_EXAMPLE)
  @Route({
    summary: 'Orders, payments, refunds, top-ups, payouts or the ledger as CSV, oldest first',
    refuses: ['not_found'],
  })
  async export(
    @Param('report') name: string,
    @Query() query: ExportQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const report = REPORTS.get(name);
    if (!report) return refuse('not_found', `The exports are ${[...REPORTS.keys()].join(', ')}.`);
    // For a HEAD request the stream would be read to its end and thrown away.
    const csv = reply.request.method === 'HEAD' ? Readable.from([]) : await this.exports.open(report, query);
    if (csv instanceof Refusal) return csv;

    // Over HTTP/1.0, as from a proxy, an orderly close would pass for the end of the file. A reset cannot.
    const abort = () => reply.raw.socket?.resetAndDestroy();
    reply.raw.setTimeout(STALLED_CLIENT_MS, abort);
    csv.once('error', (error) => {
      this.logger.error(error, { requestId: reply.request.id });
      abort();
    });
    void reply.headers(downloadHeaders(name));
    return csv;
  }
}
