import { Controller, Delete, Get, Query } from '@nestjs/common';
import { For, Route, UserIdParam } from '../../platform';
import { BlocklistQuery } from './blocklist.dto';
import { BlocklistService } from './blocklist.service';
import { BlockStatusView, BlockView } from './blocklist.view';

/** Blocking can cancel orders, so its routes are with the orders. */
@Controller('v1/admin/blocklist')
export class BlocklistController {
  constructor(private readonly blocklist: BlocklistService) {}

  @Get()
  @For('support')
  @Route({ summary: 'The blocked users', returns: [BlockView] })
  list(@Query() query: BlocklistQuery) {
    return this.blocklist.list(query);
  }

  @Get(':userId')
  @For('support', 'finance')
  @Route({ summary: 'Whether one user is blocked', returns: BlockStatusView })
  find(@UserIdParam() userId: string) {
    return this.blocklist.find(userId);
  }

  @Delete(':userId')
  @For('support')
  @Route({ summary: 'Let a user claim, buy and send again', statuses: [204] })
  async lift(@UserIdParam() userId: string) {
    await this.blocklist.set([userId], 'lifted');
  }
}
