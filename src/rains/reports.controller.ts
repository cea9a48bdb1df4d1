import { Controller, Get } from '@nestjs/common';
import { For, IdParam, Route } from '../platform';
import { RainReportView } from './rain-report.view';
import { RainReport } from './rains.report';

@Controller('v1/admin')
export class ReportsController {
  constructor(private readonly report: RainReport) {}

  @Get('rains/:id/report')
  @For('finance')
  @Route({ summary: "A rain's wins, money, misses and refusals", returns: RainReportView })
  ofRain(@IdParam() id: string) {
    return this.report.of(id);
  }
}
