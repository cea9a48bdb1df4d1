import { Controller, Get, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Paced } from '../../access';
import { Currency, For, Refusal, Route, type Settings, SETTINGS } from '../../platform';
import { downloadHeaders, ReturnsCsv } from '../exports';
import { moneyCsv } from './money-csv';
import { MoneyQuery } from './money.dto';
import { MoneyReport } from './money.report';
import { MoneyView } from './money.view';

@Controller('v1/admin')
export class MoneyController {
  constructor(
    private readonly report: MoneyReport,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Get('money')
  @For('finance')
  @Paced()
  @Route({ summary: "Money by day and provider, beside the provider's own figures", returns: MoneyView })
  read(@Query() query: MoneyQuery) {
    return this.report.read(query);
  }

  @Get('exports/money')
  @For('finance')
  @Paced()
  @ReturnsCsv('day,timeZone,provider,…\r\n2030-11-11,Asia/Shanghai,alipay,…')
  @Route({ summary: 'Money by day and provider as CSV, oldest first' })
  async export(@Query() query: MoneyQuery, @Res({ passthrough: true }) reply: FastifyReply) {
    const money = await this.report.read(query);
    if (money instanceof Refusal) return money;
    void reply.headers(downloadHeaders('money'));
    return moneyCsv(money, new Currency(this.settings.currency));
  }
}
