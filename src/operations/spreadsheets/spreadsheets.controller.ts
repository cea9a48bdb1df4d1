import { Controller, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { FileBody, For, Route } from '../../platform';
import { SaleImportsService } from './sale-imports.service';
import { MAX_FILE_BYTES } from './sheet';
import { ImportQuery } from './spreadsheets.dto';
import { ImportView } from './spreadsheets.view';

const SHEET_EXAMPLE =
  'sku,title,price,quantity,startsAt,endsAt\nkettle-red,Red kettle,19.90,100,2030-11-11 10:00+08:00,2030-11-11 22:00+08:00';

@Controller('v1/admin')
export class SpreadsheetsController {
  constructor(private readonly imports: SaleImportsService) {}

  @Post('sales/imports')
  @For('merchandiser')
  @FileBody('text/csv', MAX_FILE_BYTES, SHEET_EXAMPLE)
  @Route({
    summary:
      'Create sales from a CSV or .xlsx file, all or none and never twice, and edit those that have changed',
    returns: ImportView,
    statuses: [201, 200],
    refuses: ['too_large', 'beacon_required'],
  })
  import(@Req() request: FastifyRequest<{ Body?: Buffer }>, @Query() query: ImportQuery) {
    return this.imports.load(request.body ?? Buffer.alloc(0), query);
  }
}
