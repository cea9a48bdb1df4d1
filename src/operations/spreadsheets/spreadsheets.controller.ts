import { Readable } from 'node:stream';
import { Controller, Get, Logger, Param, Post, Query, Req, Res } from '@nestjs/common';
import { ApiParam, ApiResponse } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { FileBody, For, Refusal, refuse, Route } from '../../platform';
import { ExportsService } from './exports.service';
import { REPORTS } from './reports.repository';
import { SaleImportsService } from './sale-imports.service';
import { MAX_FILE_BYTES } from './sheet';
import { ExportQuery, ImportQuery } from './spreadsheets.dto';
import { ImportView } from './spreadsheets.view';

const STALLED_CLIENT_MS = 60_000;
const SHEET_EXAMPLE =
  'sku,title,price,quantity,startsAt,endsAt\nkettle-red,Red kettle,19.90,100,2030-11-11 10:00+08:00,2030-11-11 22:00+08:00';
const EXPORT_EXAMPLE = 'id,createdAtUtc,…\r\n0t6nq3k2000c41f7a09be35d8216f4b,2030-11-11 02:00:00,…';

@Controller('v1/admin')
export class SpreadsheetsController {
  private readonly logger = new Logger('Exports');

  constructor(
    private readonly imports: SaleImportsService,
    private readonly exports: ExportsService,
  ) {}

  @Post('sales/imports')
  @For('merchandiser')
  @FileBody('text/csv', MAX_FILE_BYTES, SHEET_EXAMPLE)
  @Route({
    summary: 'Create sales and their releases from a CSV or .xlsx file: all or nothing, and never twice',
    returns: ImportView,
    statuses: [201, 200],
    refuses: ['too_large'],
  })
  import(@Req() request: FastifyRequest<{ Body?: Buffer }>, @Query() query: ImportQuery) {
    return this.imports.load(request.body ?? Buffer.alloc(0), query);
  }

  @Get('exports/:report')
  @For('finance')
  @ApiParam({ name: 'report', enum: [...REPORTS.keys()] })
  @ApiResponse({
    status: 200,
    content: { 'text/csv': { schema: { type: 'string', example: EXPORT_EXAMPLE } } },
  })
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
      this.logger.error(error);
      abort();
    });
    void reply.headers({
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': `attachment; filename="${name}.csv"`,
      'cache-control': 'no-store',
    });
    return csv;
  }
}
