import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { RepairsRepository } from '../gate';
import { Database, EmptyBody, For, PeriodQuery, Route } from '../platform';
import { ReconciliationCron } from './reconciliation.cron';
import { ReconciliationView, RepairView } from './reconciliations.view';

@Controller('v1/admin/reconciliations')
export class ReconciliationsController {
  constructor(
    private readonly database: Database,
    private readonly repairs: RepairsRepository,
    private readonly reconciler: ReconciliationCron,
  ) {}

  @Get()
  @For('admin')
  @Route({ summary: 'What drift was found, and how it was repaired', returns: [RepairView] })
  list(@Query() query: PeriodQuery) {
    return this.database.session((sql) => this.repairs.page(sql, {}, query));
  }

  @Post()
  @For('admin')
  @Route({
    summary: 'Look for drift now, and repair it. A check that could not read and mend every gate is 503',
    returns: ReconciliationView,
  })
  run(@Body() _: EmptyBody) {
    return this.reconciler.runNow();
  }
}
