import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { EmptyBody, For, IdParam, Route, UserIdParam } from '../../platform';
import { Unnamed } from '../operators';
import { ErasuresService } from './erasures.service';
import { TimelineService } from './timeline.service';
import { UserDataService } from './user-data.service';
import { TimelineQuery } from './users.dto';
import { ErasureView, TimelineView, UserDataView } from './users.view';

@Controller('v1/admin')
export class UsersController {
  constructor(
    private readonly timelines: TimelineService,
    private readonly userData: UserDataService,
    private readonly erasures: ErasuresService,
  ) {}

  @Get('users/:userId/timeline')
  @For('support')
  @Route({
    summary: 'What a user did and what came of it, newest first',
    returns: TimelineView,
    refuses: ['not_found'],
  })
  timeline(@UserIdParam() userId: string, @Query() query: TimelineQuery) {
    return this.timelines.find(userId, query);
  }

  @Get('users/:userId/data')
  @For('support')
  @Route({ summary: 'All that is stored about a user', returns: UserDataView, refuses: ['invalid_state'] })
  data(@UserIdParam() userId: string) {
    return this.userData.find(userId);
  }

  @Post('users/:userId/erasure')
  @For('admin')
  @Unnamed()
  @Route({
    summary: "Replace a user's id with a random alias, and remove their metadata and greetings",
    returns: ErasureView,
    statuses: [200, 202],
    refuses: ['not_found', 'invalid_state'],
  })
  erase(@UserIdParam() userId: string, @Body() _: EmptyBody) {
    return this.erasures.erase(userId);
  }

  @Get('erasures/:id')
  @For('admin')
  @Route({ summary: 'An erasure, for polling', returns: ErasureView })
  findErasure(@IdParam() id: string) {
    return this.erasures.find(id);
  }
}
