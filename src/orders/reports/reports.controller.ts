import { Controller, Get } from '@nestjs/common';
import { For, IdParam, Route } from '../../platform';
import { PromotionReportView, SaleReportView } from './reports.view';
import { SalesReport } from './sales.report';

@Controller('v1/admin')
export class ReportsController {
  constructor(private readonly reports: SalesReport) {}

  @Get('sales/:id/report')
  @For('merchandiser', 'finance')
  @Route({ summary: "A sale's orders, money, times and refusals", returns: SaleReportView })
  ofSale(@IdParam() id: string) {
    return this.reports.ofSale(id);
  }

  @Get('promotions/:id/report')
  @For('merchandiser', 'finance')
  @Route({
    summary: "The same over a promotion's sales, with the totals of each",
    returns: PromotionReportView,
  })
  ofPromotion(@IdParam() id: string) {
    return this.reports.ofPromotion(id);
  }
}
