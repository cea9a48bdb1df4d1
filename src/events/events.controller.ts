import { Controller, Get, Query } from '@nestjs/common';
import { For, NumberedPeriodQuery, Route } from '../platform';
import { EventView } from './events.view';
import { FeedService } from './feed.service';

@Controller('v1/admin/events')
export class EventsController {
  constructor(private readonly feed: FeedService) {}

  @Get()
  @For('admin')
  @Route({
    summary: 'Every event, oldest first. The cursor is always set, and never skips one',
    returns: [EventView],
    refuses: ['cursor_expired'],
  })
  list(@Query() query: NumberedPeriodQuery) {
    return this.feed.page(query);
  }
}
