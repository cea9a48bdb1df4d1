import { Controller, Get, Query } from '@nestjs/common';
import { For, Route } from '../platform';
import { StraysQuery } from './recovery.dto';
import { RecoveryService } from './recovery.service';
import { RecoveryView, StrayView } from './recovery.view';

@Controller('v1/admin/recovery')
export class RecoveryController {
  constructor(private readonly recovery: RecoveryService) {}

  @Get()
  @For('operator')
  @Route({ summary: 'Whether sales and payouts are on hold after a restore', returns: RecoveryView })
  state() {
    return this.recovery.state();
  }

  @Get('strays')
  @For('finance')
  @Route({
    summary: "Providers' payments and payouts that the books lack. `qiang recover` settles them",
    returns: [StrayView],
  })
  list(@Query() query: StraysQuery) {
    return this.recovery.list(query);
  }
}
